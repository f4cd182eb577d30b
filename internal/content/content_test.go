package content_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

const uuid = "0b9f6a52-6c1e-4b0d-9a57-3f1c2d4e5a6b"

func text(name, value string) *content.Value {
	return &content.Value{Name: []byte(name), Type: parser.TypeString, Expires: true, Text: lists.Head([]byte(value), 256), Len: int64(len(value))}
}

func members(typ parser.Type, name string, members ...string) *content.Value {
	v := &content.Value{Name: []byte(name), Type: typ}
	for _, member := range members {
		v.Elements = append(v.Elements, content.Element{Name: []byte(member), NameLen: int64(len(member))})
	}
	return v
}

// hash takes each field as FIELD=VALUE.
func hash(name string, fields ...string) *content.Value {
	v := &content.Value{Name: []byte(name), Type: parser.TypeHash, Expires: true}
	for _, field := range fields {
		field, value, _ := strings.Cut(field, "=")
		v.Elements = append(v.Elements, content.Element{Name: []byte(field), Value: []byte(value), ValueLen: int64(len(value))})
	}
	return v
}

func TestFormats(t *testing.T) {
	long := strings.Repeat("é", 400)
	for value, want := range map[string]content.Format{
		"": content.Empty, "-12": content.Integer, "007": content.Text, "2.5": content.Float, "1.2.3": content.Text,
		`{"a":[1]}`: content.JSON, `["` + long + `"]`: content.JSON, `{"a":`: content.Text, "[INFO] " + long: content.Text, "x" + long: content.Text,
		`a:1:{i:0;N;}`: content.PHP, `id|i:7;`: content.PHP, "a:b": content.Text, "x^2": content.Text, "HYLL is a word": content.Text,
		"\x80\x02K\x07.": content.Pickle, "\xac\xed\x00\x05t\x00\x01a": content.Java, "\x04\x08[\x00": content.Marshal,
		"\x82\xa1a\x01\xa1b\xcd\x01\x00": content.Msgpack, "\x82\xa1a\x01\xa1b": content.Binary, "\x91\xda\x03\x20" + long: content.Msgpack,
		"\x08\x96\x01\x12\x02hi": content.Protobuf, "\x08\x96\x01\x12\x09hi": content.Binary, "\x0a\xa0\x06" + long: content.Protobuf,
		"\x1f\x8b\x08\x00": content.Gzip, "\x78\x9c\x03\x00": content.Zlib, "\x28\xb5\x2f\xfd\x00": content.Zstd, "\x04\x22\x4d\x18": content.LZ4,
		"HYLL\x01\x00\x00\x00": content.HyperLogLog, "\x00\x00\x40\x00\x01\x00\x00\x90": content.Bitmap,
		"\x00\x00\x00\x37\x00\x00\x01\x6d": content.Binary,
	} {
		assert.Equal(t, want, text("k", value).Format(), "%.20q", value)
	}
}

func TestRandomBytesAreSeldomTakenForAFormat(t *testing.T) {
	random, wrong := rand.NewChaCha8([32]byte{}), 0
	for i := range 10_000 {
		value := make([]byte, 16+i%1000)
		_, _ = random.Read(value)
		if text("k", string(value)).Format() != content.Binary {
			wrong++
		}
	}
	assert.Less(t, wrong, 100)
}

func TestGeo(t *testing.T) {
	const rome, newYork = 3480343273965391, 1791873972053021
	for _, test := range []struct {
		name        string
		first, step float64
		geo         bool
	}{
		{"cafes", rome, 12345, true}, {"geo:cafes", newYork, 12345, true},
		{"drivers:nyc", newYork, 12345, true}, {"user:7:posts", newYork, 12345, false}, {"store:7:orders", newYork, 12345, false}, {"blocked", newYork, 12345, false},
		{"microseconds", newYork, 12345, false}, {"geo:milliseconds", 1.8e12, 1, false}, {"ranks", 3e15, 1000, false},
	} {
		v := members(parser.TypeZSet, test.name, "a", "b", "c")
		for i := range v.Elements {
			v.Elements[i].Score = test.first + float64(i)*test.step
		}
		assert.Equal(t, test.geo, v.Format() == content.Geo, test.name)
	}
}

func label(about summary.Contents) string {
	return strings.TrimSpace(about.Framework + " " + about.Role)
}

// describe takes each value for a family of its own, and describes the last.
func describe(values ...*content.Value) content.Description {
	var describer content.Describer
	var sample content.Sample
	for _, v := range values {
		sample = content.Sample{}
		sample.Add(0, content.Observe(v))
		describer.Learn(sample)
	}
	var types [parser.TypeCount]int64
	types[values[len(values)-1].Type] = 1
	return describer.Describe(sample, types)
}

// These frameworks are in no fixture. The values follow their source code.
func TestFrameworksWithoutFixtures(t *testing.T) {
	type values = []*content.Value
	messages := hash("jobs:mail.msgs", uuid+`={"queue_name":"mail","actor_name":"send","args":[]}`)
	resque := members(parser.TypeList, "resque:app:queue:mail", `{"class":"Send","args":[1]}`)
	horizon := hash("shop_horizon:"+uuid, "id=1", "connection=redis", "queue=default", "name=Send", "status=pending", `payload={"uuid":"1","displayName":"Send"}`)
	post := text("salt-wp:posts:7", `O:8:"stdClass":23:{s:2:"ID";i:7;s:11:"post_author";s:1:"1";s:9:"post_date";s:19:"`)
	session := hash("shop:sessions:"+uuid, "creationTime=1", "lastAccessedTime=1", "maxInactiveInterval=1", "sessionAttr:cart=1")
	for _, test := range []struct {
		want string
		values
	}{
		{"dramatiq job", values{messages}},
		{"dramatiq queue", values{messages, members(parser.TypeList, "jobs:mail", uuid)}},
		{"dramatiq schedule", values{messages, members(parser.TypeList, "jobs:mail.DQ", uuid)}},
		{"resque queue", values{resque}},
		{"resque bookkeeping", values{resque, members(parser.TypeSet, "resque:app:queues", "mail")}},
		{"laravel job", values{horizon}},
		{"laravel bookkeeping", values{horizon, members(parser.TypeZSet, "shop_horizon:recent_jobs", uuid)}},
		{"wordpress cache", values{post}},
		{"wordpress cache", values{post, text("salt-wp:post_meta:7", "a:0:{}")}},
		{"spring session", values{session}},
		{"spring bookkeeping", values{session, text("shop:sessions:expires:"+uuid, "")}},
		{"spring cache", values{text("books::7", "\xac\xed\x00\x05sr")}},
		{"redisson lock", values{hash("order:7", uuid+":41=1")}},
		{"redisson rate-limit", values{hash("api", "rate=5", "interval=1000", "type=0")}},
		{"rails cache", values{text("views/7", "\x00\x11\x01\x00\x00\x00\x00\x00\x00\xf0\xbf\xff\xff\xff\xff\x04\x08[\x00")}},
		{"rate-limit", values{text("rl:192.0.2.1", "3")}},
		{"lock", values{text("lock:order:7", uuid)}},
	} {
		assert.Equal(t, test.want, label(describe(test.values...).Contents()), "%s", test.values[len(test.values)-1].Name)
	}
}

func TestLookAlikesGetNoLabel(t *testing.T) {
	type values = []*content.Value
	const pickle = "\x80\x04\x95\x02\x00\x00\x00\x00\x00\x00\x00}."
	bullMQ := hash("bull:mail:meta", "opts.maxLenEvents=10000")
	bull := hash("bull:old:1", "name=a", "data={}", `opts={"attempts":1,"delay":0,"timestamp":1}`, "timestamp=1", "delay=0", "priority=0")
	for _, test := range []values{
		{text("celery-task-meta-"+uuid, `{"colour":"red"}`)},
		{hash("celery-task-meta-"+uuid, "status=SUCCESS")},
		{members(parser.TypeList, "celery", `{"body":"hello"}`)},
		{hash("rq:job:"+uuid, "title=Cook", "status=open", "description=Soup", "pay=1", "town=Ely", "hours=40")},
		{members(parser.TypeList, "rq:queue:mail", uuid)},
		{hash("bull:prices:7", "name=Angus", "data={}", "weight=900", "age=4", "farm=2", "timestamp=1")},
		{bullMQ, members(parser.TypeList, "clinic:north:wait", "7")},
		{bullMQ, bull, members(parser.TypeList, "bull:mail:wait", "7")}, // it could be either's
		{members(parser.TypeList, "queue:mail", `{"to":"a@example.com","class":"first"}`)},
		{members(parser.TypeZSet, "schedule", `{"class":"yoga","room":2}`)},
		{members(parser.TypeSet, "queues", "mail")},
		{text("sess:abc", `{"user":7}`)},
		{text("session:"+uuid, pickle)},
		{text("user:1:profile", pickle)},
		{text(":1:note", "hello")},
		{text("wp:posts:7", `a:1:{s:2:"ID";i:7;}`)},
		{text("rails:views/7", "\x04\x08{\x00")},
		{text("std::vector", "a list")},
		{hash("app:sessions:7", "user=7", "creationTime=1")},
		{hash("votes", uuid+"=1")},
		{text("rlflx:about", "text")},
		{text("url:7", "3")},
		{text("block:7", uuid)},
		{text("lock:manual", strings.Repeat("Turn the key. ", 20))},
	} {
		assert.Empty(t, label(describe(test...).Contents()), "%s", test[len(test)-1].Name)
	}
}

func summarize(t *testing.T, dump []byte, options analyze.Options) *analyze.Summary {
	t.Helper()
	sum, err := analyze.Summarize(strings.NewReader(string(dump)), analyze.DefaultSettings(), options)
	require.NoError(t, err)
	return sum
}

func patterns(t *testing.T, sum *analyze.Summary) []analyze.PatternRow {
	t.Helper()
	report, err := analyze.NewReport(sum, 10)
	require.NoError(t, err)
	return report.Patterns
}

// The counts are those of the programs in fixtures/frameworks.
func TestRealFrameworks(t *testing.T) {
	want := map[string]int64{
		"celery result": 20, "celery queue": 2, "rq job": 21, "rq queue": 1, "rq result": 15, "django cache": 20, "django session": 20,
		"flask-session session": 20, "limits rate-limit": 20, "sidekiq queue": 1, "sidekiq schedule": 1, "sidekiq result": 1,
		"rails cache": 20, "rails session": 20, "rack-attack rate-limit": 20, "php session": 20,
		"laravel cache": 20, "laravel session": 20, "laravel queue": 1, "laravel schedule": 1,
		"bullmq job": 24, "bullmq queue": 1, "bullmq schedule": 1, "bullmq result": 1, "bull job": 24, "bull queue": 1, "bull schedule": 1, "bull result": 1,
		"connect-redis session": 20, "rate-limiter-flexible rate-limit": 20, "asynq job": 20, "asynq queue": 1, "asynq schedule": 1,
	}
	for _, name := range []string{"default", "prefixed"} {
		dump := fixtures.Read("frameworks/" + name + ".rdb")
		sum := summarize(t, dump, analyze.Options{})
		for range 2 {
			got := map[string]int64{}
			for _, row := range patterns(t, sum) {
				if assert.NotEmpty(t, row.Framework, row.Pattern); row.Role != string(content.Bookkeeping) && row.Role != string(content.Lock) {
					got[label(row.Contents)] += row.Keys
				}
			}
			assert.Equal(t, want, got, name)
			redact.Summary(sum)
		}
	}
}

func TestSamplesDependOnNamesAlone(t *testing.T) {
	const keys = 20_000
	write := func(keep func(i int) bool, order []int) []byte {
		b := testdump.New()
		for _, i := range order {
			if keep(i) {
				b.Text(fmt.Sprintf([]string{"plain:%d", "{tag}:%d"}[i%2], i), []string{"7", "words", "{}"}[i%3])
			}
		}
		return b.Bytes()
	}
	samples := func(sum *analyze.Summary) (all []content.Sample) {
		sum.EachFamily(func(f *aggregate.FamilyStats) { all = append(all, f.Sample) })
		return all
	}
	random, all := rand.New(rand.NewPCG(1, 2)), func(int) bool { return true }
	whole := summarize(t, write(all, random.Perm(keys)), analyze.Options{})
	assert.EqualValues(t, content.Mixed, patterns(t, whole)[0].Format)
	assert.Equal(t, samples(whole), samples(summarize(t, write(all, random.Perm(keys)), analyze.Options{Parallel: true})))

	var merger analyze.Merger
	for shard := range 3 {
		require.NoError(t, merger.Add(summarize(t, write(func(i int) bool { return i%7%3 == shard }, random.Perm(keys)), analyze.Options{Name: fmt.Sprint(shard)})))
	}
	saved, err := json.Marshal(samples(merger.Summary()))
	require.NoError(t, err)
	var reopened []content.Sample
	require.NoError(t, json.Unmarshal(saved, &reopened))
	assert.Equal(t, samples(whole), reopened)
}

func TestStepsThatDataCanLiveWith(t *testing.T) {
	all := []content.Step{content.Compress, content.Expire, content.Cleanup}
	for value, want := range map[*content.Value][]content.Step{
		text("a", "{}"): all[:2], text("a", "\x1f\x8b\x08"): all[1:2], text("a", "HYLL\x00\x00\x00\x00"): nil,
		text(":1:a", "\x80\x04\x95"):                                             {content.Compress, content.Expire},
		text("celery-task-meta-1", `{"status": "SUCCESS"}`):                      {content.Cleanup},
		members(parser.TypeList, "queue:a", `{"class":"A","args":[],"jid":"1"}`): nil,
	} {
		var got []content.Step
		for _, step := range all {
			if ok, _ := describe(value).Allows(step); ok {
				got = append(got, step)
			}
		}
		assert.Equal(t, want, got, "%s: %q", value.Name, value.Text)
	}
}

func TestJobPrefix(t *testing.T) {
	for _, test := range [][3]string{
		{"bullmq", "{a}:mail:wait", "{a}:mail:"}, {"rq", "app:rq:queue:mail:intermediate", "app:rq:job:"}, {"rq", "bull:mail:wait", ""},
	} {
		prefix, _ := content.JobPrefix(test[0], []byte(test[1]), parser.TypeList)
		assert.Equal(t, test[2], prefix)
	}
}

func FuzzObserve(f *testing.F) {
	f.Add("celery-task-meta-1", `{"status": "SUCCESS"}`, uint16(0))
	f.Add("a", "\x82\xa1a\xdd\x00", uint16(500))
	f.Add("a", "1f,json,ttl,rq/job@3 0,", uint16(0))
	f.Fuzz(func(t *testing.T, name, value string, more uint16) {
		var sample, reopened content.Sample
		_ = sample.UnmarshalText([]byte(value))
		v := text(name, value)
		v.Len += int64(more)
		for i, v := range []*content.Value{v, hash(name, value), members(parser.TypeList, name, value)} {
			sample.Add(uint32(i), content.Observe(v))
		}
		saved, err := sample.MarshalText()
		require.NoError(t, err)
		require.NoError(t, reopened.UnmarshalText(saved))
		assert.Equal(t, sample, reopened)
	})
}
