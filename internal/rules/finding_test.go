package rules_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	_ "github.com/rdblens/rdblens/internal/cli" // words the commands that findings suggest
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
	"github.com/rdblens/rdblens/keyname"
)

// ordinary returns even, healthy data with some keys added.
func ordinary(add func(b *testdump.Builder)) []byte {
	b, random := testdump.New(), rand.New(rand.NewPCG(3, 4))
	for i := range 3000 {
		b.TTL(1+random.Int64N(3600)).Freq(random.IntN(20)).Idle(random.IntN(86400)).String(fmt.Sprint("cache:", i), 100+random.IntN(200))
	}
	add(b)
	return b.Bytes()
}

func repeat(n int, add func(b *testdump.Builder, name string)) func(*testdump.Builder) {
	return func(b *testdump.Builder) {
		for i := range n {
			add(b, fmt.Sprint("job:", i))
		}
	}
}

func verdicts(findings []finding.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintln(f.Severity, f.Rule, f.Subject, f.Keys))
	}
	return lines
}

func TestFindings(t *testing.T) {
	type builder = *testdump.Builder
	for name, test := range map[string]struct {
		add  func(builder)
		want []string
		says string
	}{
		"healthy":          {func(builder) {}, nil, ""},
		"at the limits":    {func(b builder) { b.Hash("h", 5000).String("s", 10<<10) }, nil, ""},
		"many elements":    {func(b builder) { b.Hash("h", 5001) }, []string{"warning big-key h 1"}, "5,001 fields"},
		"alike, in a line": {repeat(3, func(b builder, name string) { b.String(name, 1<<20) }), []string{"warning big-key job:* 3"}, "3 keys of job:*"},
		"big string":       {func(b builder) { b.String("s", 10<<10+1) }, []string{"notice big-string s 1"}, "10.0 KiB"},
		"hot":              {func(b builder) { b.Freq(150).String("k", 1) }, []string{"warning hot-key k 1"}, "about 100,000 recent hits"},
		"hot and expiring": {func(b builder) { b.TTL(30).Freq(150).String("k", 1) }, []string{"warning hot-key k 1"}, "expires in 30 seconds"},
		"evenly busy":      {repeat(4000, func(b builder, name string) { b.Freq(200).TTL(1).String(name, 1) }), nil, ""},
		"size times hits": {
			func(b builder) { b.Freq(30).String("big", 2<<20).Freq(255).String("small", 1) },
			[]string{"warning big-and-hot big 1", "warning hot-key small 1", "warning big-key big 1"}, "big (2.5 MiB) and hot",
		},
		"lost TTLs":     {repeat(200, func(b builder, name string) { b.String("cache:1000"+name[4:], 1) }), []string{"warning no-ttl cache:* 200"}, "while 3,000 have one"},
		"never expires": {repeat(1000, func(b builder, name string) { b.String(name, 100) }), []string{"notice no-ttl job:* 1000"}, "never expire"},
		"spike":         {repeat(1000, func(b builder, name string) { b.TTL(7200).String(name, 1) }), []string{"warning expiry-spike job:* 1000"}, "the same second"},
		"expired":       {repeat(2, func(b builder, name string) { b.TTL(-1).String(name, 1) }), []string{"notice expired job:* 2"}, "past their deadline"},
		"far":           {func(b builder) { b.TTL(1.8e9).String("k", 1) }, []string{"notice far-expiry k 1"}, "57 years"},
		"cold":          {repeat(500, func(b builder, name string) { b.Idle(31*86400).String(name, 2000) }), []string{"warning cold job:* 500"}, "idle for over 30 days"},
		"encoding":      {repeat(20, func(b builder, name string) { b.Hash(name, 600) }), []string{"notice encoding job:* 20"}, "hash-max-listpack-entries (512)"},
		"one slot":      {repeat(900, func(b builder, name string) { b.String("{tenant42}"+name, 1) }), []string{"notice slot-skew slot 14826 900"}, "900 keys tagged {tenant42}"},
	} {
		t.Run(name, func(t *testing.T) {
			findings := testreport.Report(t, testreport.Summary(t, ordinary(test.add))).Findings
			require.Len(t, findings, len(test.want), verdicts(findings))
			for i, line := range verdicts(findings) {
				assert.Equal(t, test.want[i]+"\n", line)
				assert.NotEmpty(t, findings[i].Advice)
				assert.NotRegexp(t, `\bDEL\b`, findings[i].Advice+findings[i].Command)
			}
			if len(findings) > 0 {
				assert.Contains(t, findings[0].Message, test.says)
			}
		})
	}
}

func TestHeavySteadyExpiryIsNoSpike(t *testing.T) {
	b := testdump.New()
	for i := range int64(180_000) {
		b.TTL(1+i%90).String(fmt.Sprint("rate:", i), 1)
	}
	assert.Empty(t, testreport.Report(t, testreport.Summary(t, b.Bytes())).Findings)
}

func TestAdviceFitsTheRelease(t *testing.T) {
	advice := func(version string) string {
		return testreport.Report(t, testreport.Summary(t, testdump.New().Aux("redis-ver", version).Hash("h", 6000).Bytes())).Findings[0].Advice
	}
	assert.Contains(t, advice("4.0.14"), "use UNLINK")
	assert.Contains(t, advice("3.2.12"), "in batches")
}

func TestFindingsAcrossShards(t *testing.T) {
	shard := func(from, to int) []byte {
		b := testdump.New()
		for i := from; i < to; i++ {
			b.TTL(int64(1+i%3000)).String(fmt.Sprint("item:", i), 100)
		}
		return b.Bytes()
	}
	assert.Empty(t, testreport.Report(t, testreport.Sum(t, shard(0, 2000), shard(2000, 4200), shard(4200, 6000))).Findings)
	assert.Equal(t, []string{"notice shard-skew shard2 4000\n"}, verdicts(testreport.Report(t, testreport.Sum(t, shard(0, 2000), shard(2000, 4000), shard(4000, 8000))).Findings))
	assert.Equal(t, []string{"warning double-count shard1 2100\n"}, verdicts(testreport.Report(t, testreport.Sum(t, shard(0, 2000), shard(300, 2400))).Findings))
}

func TestOnlyAClusterIsToldToMoveSlots(t *testing.T) {
	for want, shardOf := range map[string]func(i, slot int) int{
		"notice Nothing shows a cluster": func(i, _ int) int { return min(i%4, 2) },
		"warning Move slots":             func(_, slot int) int { return min(slot/4096, 2) },
	} {
		shards := []*testdump.Builder{testdump.New(), testdump.New(), testdump.New()}
		for i := range 8000 {
			name := fmt.Sprint("user:", i)
			slot, _ := keyname.Slot([]byte(name))
			shards[shardOf(i, slot)].TTL(int64(1000+i)).String(name, 10)
		}
		findings := testreport.Report(t, testreport.Sum(t, shards[0].Bytes(), shards[1].Bytes(), shards[2].Bytes())).Findings
		require.Len(t, findings, 1, want)
		assert.Contains(t, fmt.Sprint(findings[0].Severity, " ", findings[0].Advice), want)
	}
}

func TestSpikesInADumpWithNoTime(t *testing.T) {
	steady, sudden := testdump.Undated(), testdump.Undated()
	for i := range int64(60_000) {
		steady.TTL(1+i%60).String(fmt.Sprint("rate:", i), 1)
		sudden.TTL(1+i%2).String(fmt.Sprint("rate:", i), 1)
	}
	report := testreport.Report(t, testreport.Summary(t, steady.Bytes()))
	require.Zero(t, report.Summary.SavedAt())
	assert.Empty(t, report.Findings)
	assert.Equal(t, []string{"warning expiry-spike rate:* 60000\n"}, verdicts(testreport.Report(t, testreport.Summary(t, sudden.Bytes())).Findings))
}

func TestLastingKeysAreListedWithoutOtherFamilies(t *testing.T) {
	findings := testreport.Report(t, testreport.Summary(t, ordinary(func(b *testdump.Builder) {
		for i := range 200 {
			b.String(fmt.Sprint("cache:", 5000+i), 1).String(fmt.Sprint("cache:", i, ":owner"), 1)
		}
		b.String("cache:version", 1).TTL(5).String("cache:lock", 1)
	}))).Findings
	require.Equal(t, []string{"warning no-ttl cache:* 200\n"}, verdicts(findings))
	assert.Contains(t, findings[0].Command, " --family 'cache:*' --ttl none")
}

func TestEncodingCommandsDoNotUndoEachOther(t *testing.T) {
	findings := testreport.Report(t, testreport.Summary(t, ordinary(repeat(10, func(b *testdump.Builder, name string) {
		b.Hash(name, 700).Hash(name+":log", 600)
	})))).Findings
	require.Len(t, findings, 2)
	for _, f := range findings {
		assert.Equal(t, "redis-cli CONFIG SET hash-max-listpack-entries 700", f.Command)
	}
}

func TestSlipsAreNoModuleTypes(t *testing.T) {
	for name, want := range map[string]bool{"sortedset": false, "hashtable": false, "graphdata": true, "ReJSON-RL": true} {
		_, known := summary.ParseType(name)
		assert.Equal(t, want, known, name)
	}
}

// inFamilies adds keys to each of n families that differ in their first word.
func inFamilies(n, keys int, add func(b *testdump.Builder, name string)) func(*testdump.Builder) {
	return func(b *testdump.Builder) {
		for family := range n {
			for i := range keys {
				add(b, fmt.Sprintf("%s:%d", words[family%len(words)]+"_"+words[family/len(words)], i))
			}
		}
	}
}

var words = strings.Fields("cart order user page item feed chat game mail task song film")

func TestSmallFaultsCountTogetherAndAreListedAsOne(t *testing.T) {
	type builder = *testdump.Builder
	for want, add := range map[string]func(builder, string){
		"warning cold (other) 7200":    func(b builder, name string) { b.TTL(int64(len(name)*999)).Idle(90*86400).String(name, 500) },
		"warning expired (other) 7200": func(b builder, name string) { b.TTL(-1).String(name, 500) },
		"notice no-ttl (other) 7200":   func(b builder, name string) { b.Text(name, strings.Repeat("x", 500)) },
	} {
		findings := testreport.Report(t, testreport.Summary(t, ordinary(inFamilies(144, 50, add)))).Findings
		require.Contains(t, verdicts(findings), want+"\n")
		assert.Equal(t, want+"\n", verdicts(findings)[0], "the largest stake comes first")
		assert.Contains(t, findings[0].Message, "144 like findings")
		assert.Len(t, findings[0].Parts, 50)
	}
}

func TestASpikeCountsHoweverItIsSpread(t *testing.T) {
	spike := func(b *testdump.Builder, name string) { b.TTL(7200).String(name, 1) }
	assert.Equal(t, []string{"warning expiry-spike (other) 1008\n"},
		verdicts(testreport.Report(t, testreport.Summary(t, ordinary(inFamilies(144, 7, spike)))).Findings))

	var live, saved aggregate.Merger
	for _, dump := range [][]byte{ordinary(repeat(999, spike)), testdump.New().TTL(7200).String("job:1000", 1).Bytes()} {
		s := testreport.Summary(t, dump)
		reopened, err := aggregate.ReadSaved(strings.NewReader(testreport.JSON(t, testreport.Report(t, s))))
		require.NoError(t, errors.Join(err, live.Add(s), saved.Add(reopened)))
	}
	for _, merger := range []*aggregate.Merger{&live, &saved} {
		assert.Contains(t, verdicts(testreport.Report(t, merger.Summary()).Findings), "warning expiry-spike job:* 1000\n")
	}
}

func TestOnlyKeysFarAboveTheTypicalAreHot(t *testing.T) {
	b := testdump.New()
	repeat(1000, func(b *testdump.Builder, name string) { b.TTL(int64(5000+len(name))).Freq(52).String(name, 1) })(b)
	b.TTL(9000).Freq(200).String("job:9999", 1)
	assert.Equal(t, []string{"warning hot-key job:9999 1\n"}, verdicts(testreport.Report(t, testreport.Summary(t, b.Bytes())).Findings))
}

func TestARuleWithoutItsDataHasNotRun(t *testing.T) {
	plain, recorded := testreport.Summary(t, testdump.Undated().String("k", 1).Bytes()), testreport.Summary(t, ordinary(func(*testdump.Builder) {}))
	for _, rule := range []string{rules.HotKey, rules.BigAndHot, rules.Cold, rules.Expired, rules.FarExpiry} {
		assert.NotEmpty(t, rules.CannotRun(rule, plain), rule)
		assert.Empty(t, rules.CannotRun(rule, recorded), rule)
	}
}

func TestAKeyThatMayExpireIsNotToldToSplit(t *testing.T) {
	findings := testreport.Report(t, testreport.Summary(t, testdump.New().TTL(-5).Hash("old", 6000).Hash("new", 6001).Bytes())).Findings
	assert.Equal(t, "rdblens split dump.rdb new --shards 2 -o shards.resp", findings[0].Command)
	assert.Equal(t, "rdblens inspect dump.rdb old", findings[1].Command)
}

func TestSettingsThatAreOnByDefaultAreNotAdvised(t *testing.T) {
	for version, advised := range map[string]bool{"7.2.7": true, "8.0.1": false, "9.1.0": false} {
		b := testdump.New().Aux("valkey-ver", version)
		repeat(1000, func(b *testdump.Builder, name string) { b.TTL(7200).String(name, 11<<10) })(b)
		findings := testreport.Report(t, testreport.Summary(t, b.Bytes())).Findings
		require.Equal(t, rules.ExpirySpike, findings[0].Rule)
		assert.Equal(t, advised, strings.Contains(findings[0].Advice, "lazyfree-lazy-expire"), version)
	}
}

// No advice may break a value, and any that deletes must say so.
func TestAdviceOnRealDumpsIsSafe(t *testing.T) {
	dump := fixtures.Read("demo.rdb")
	for _, f := range testreport.Report(t, testreport.Summary(t, dump)).Findings {
		assert.NotRegexp(t, `LTRIM|ZREMRANGE|EXPIRE `, f.Advice)
		if regexp.MustCompile(`UNLINK|XTRIM|give .* TTL`).MatchString(f.Advice) {
			assert.Contains(t, f.Advice, "deletes")
		}
		if f.Subject == "plays:log" { // its group has read a fifteenth of it
			assert.NotRegexp(t, `XTRIM|MAXLEN|UNLINK`, f.Advice)
		}
	}
}

// A server with no maxmemory gives every key that holds 1 the same object, and so the same counter.
func TestSharedCountersAreNoKeysOwn(t *testing.T) {
	dump := func(version string, lastCounter int) *analyze.Report {
		b := testdump.New().Aux("redis-ver", version).Freq(155).TTL(9000).String("config", 20)
		for i := range 500 {
			b.TTL(int64(9000+i)).Freq(5).String(fmt.Sprint("page:", i), 20).TTL(int64(9000+i)).Freq(5).String(fmt.Sprint("user:", i), 20)
			b.TTL(int64(9000+i)).Freq(160).Int(fmt.Sprint("rate:", i), 1)
		}
		return testreport.Report(t, testreport.Summary(t, b.Freq(lastCounter).Int("rate:500", 1).Bytes()))
	}
	shared := dump("7.2.11", 160)
	assert.Equal(t, []string{"warning hot-key config 1\n"}, verdicts(shared.Findings))
	assert.Contains(t, shared.Findings[0].Message, "100% of all")
	assert.Equal(t, "config", string(shared.Hottest[0].Name))
	for _, own := range []*analyze.Report{dump("7.2.11", 170), dump("8.8.0", 160)} {
		assert.Contains(t, verdicts(own.Findings), "notice hot-key rate:* 501\n")
		assert.Contains(t, string(own.Hottest[0].Name), "rate:")
	}
}
