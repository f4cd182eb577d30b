package pattern

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	digits    = "0123456789"
	lowers    = "abcdefghijklmnopqrstuvwxyz"
	base62    = digits + lowers + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hexDigits = digits + "abcdef"
)

var words = strings.Fields(`account address article basket brand campaign category channel comment contract coupon
	customer delivery device discount document invoice language license location manager message network notice offer
	order package partner payment picture product project receipt refund report review service setting shipment supplier`)

// A maker makes names from templates, in which <kind> stands for a random value.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 1))} }

func (m maker) text(alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(text)
}

func (m maker) word() (word string) {
	for range 3 + m.IntN(3) {
		word += m.text("bdfgklmnprstvz", 1) + m.text("aeiou", 1)
	}
	return word
}

// among returns one of n words, always the same n.
func (m maker) among(n int) string { return newMaker(uint64(1000*n + m.IntN(n))).word() }

func (m maker) value(kind string) string {
	var n int
	kind, size, _ := strings.Cut(kind, " ")
	_, _ = fmt.Sscan(size, &n)
	alphabets := map[string]string{
		"hex": hexDigits, "base32": digits + lowers[:22], "base36": digits + lowers, "base62": base62, "lower": lowers,
		"base64": base62 + "+/", "base64url": base62 + "-_", "crockford": digits + "ABCDEFGHJKMNPQRSTVWXYZ",
	}
	switch kind {
	case "n":
		return fmt.Sprint(m.IntN(max(n, 1)))
	case "signed":
		return fmt.Sprint(m.IntN(2000) - 1000)
	case "name":
		return m.word()
	case "among":
		return m.among(n)
	case "skewed":
		return newMaker(rand.NewZipf(m.Rand, 1.1, 1, uint64(n)).Uint64()).word()
	case "word":
		return words[m.IntN(n)]
	case "uuid":
		return m.name("<hex 8>-<hex 4>-4<hex 3>-a<hex 3>-<hex 12>")
	case "date":
		return fmt.Sprintf("20%02d-%02d-%02d", m.IntN(30), 1+m.IntN(12), 1+m.IntN(28))
	case "ip":
		return m.name("10.<n 256>.<n 256>.<n 256>")
	case "user":
		return m.name([]string{"<name>", "<among 60>.<among 300>", "<among 60>_<name>", "<name><n 100>", "<name>_<n 3000>", "<name>-<name>"}[m.IntN(6)])
	case "slug":
		return m.name("<skewed 500>" + strings.Repeat("-<skewed 500>", 1+m.IntN(4)) + []string{"", "", "", "-<n 2030>"}[m.IntN(4)])
	case "chinese":
		return string([]rune{0x4e00 + m.Int32N(100), 0x4e00 + m.Int32N(3000), 0x4e00 + m.Int32N(3000)})
	case "bytes", "junk": // junk has no control bytes, by which binary ids are known
		raw := make([]byte, n)
		for i := range raw {
			if raw[i] = byte(m.Uint32()); kind == "junk" {
				raw[i] = byte(32 + m.IntN(224))
			}
		}
		return string(raw)
	}
	return m.text(alphabets[kind], n)
}

func (m maker) name(template string) string {
	literal, rest, found := strings.Cut(template, "<")
	if !found {
		return literal
	}
	kind, rest, _ := strings.Cut(rest, ">")
	return literal + m.value(kind) + m.name(rest)
}

// A kind is so many keys of one template, and the family that they must be in.
type kind struct {
	keys             int
	template, family string
}

func singles(names ...string) (kinds []kind) {
	for _, name := range names {
		kinds = append(kinds, kind{1, name, name})
	}
	return kinds
}

func eachWord(n, keys int, template, family string) (kinds []kind) {
	for _, word := range words[:n] {
		kinds = append(kinds, kind{keys, strings.ReplaceAll(template, "WORD", word), strings.ReplaceAll(family, "WORD", word)})
	}
	return kinds
}

// generate returns names in random order, and the keys that each family must have.
func generate(seed uint64, kinds []kind) (names []string, want map[string]int64) {
	m, want := newMaker(seed), map[string]int64{}
	for _, k := range kinds {
		for range k.keys {
			names = append(names, m.name(k.template))
		}
		want[k.family] += int64(k.keys)
	}
	m.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names, want
}

var habits = map[string][]kind{
	"Spring Session": {
		{2000, "spring:session:sessions:<uuid>", "spring:session:sessions:*"},
		{2000, "spring:session:sessions:expires:<uuid>", "spring:session:sessions:expires:*"},
		{30, "spring:session:expirations:17<n 99999>00000", "spring:session:expirations:*"},
		{
			900, "spring:session:index:org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME:<user>",
			"spring:session:index:org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME:*",
		},
	},
	"Django": {
		{3000, ":1:django.contrib.sessions.cache<base36 32>", ":1:django.contrib.sessions.*"},
		{3000, ":1:django.contrib.sessions.cached_db<base36 32>", ":1:django.contrib.sessions.cached_*"},
		{500, ":1:views.decorators.cache.cache_page..GET.<hex 32>.<hex 32>.en-us.UTC", ":1:views.decorators.cache.cache_page..GET.*.en-us.UTC"},
		{500, ":1:template.cache.sidebar.<hex 32>", ":1:template.cache.sidebar.*"},
	},
	"Rails": {
		{2000, "_session_id:2::<hex 64>", "_session_id:*::*"},
		{2000, "views/products/_product:<hex 32>/products/<n 9999>-2024<n 999999999>", "views/products/_product:*/products/*"},
		{800, "users/<name>/avatar", "users/*/avatar"},
		{800, "rack::attack:<n 9999999>:req/ip:<ip>", "rack::attack:*:req/ip:*"},
	},
	"Sidekiq": append(singles("queue:default", "queue:mailers", "queues", "retry", "schedule", "dead", "processes", "stat:processed"),
		kind{400, "stat:processed:<date>", "stat:processed:*"}, kind{400, "stat:failed:<date>", "stat:failed:*"},
		kind{20, "worker-<n 9>:<n 9999>:<hex 12>:work", "worker-*:*:*:work"}),
	"Celery": append(singles("celery", "_kombu.binding.celery", "_kombu.binding.celeryev", "unacked", "unacked_index"),
		kind{3000, "celery-task-meta-<uuid>", "celery-task-meta-*"}, kind{100, "celery-taskset-meta-<uuid>", "celery-taskset-meta-*"}),
	"BullMQ": append(singles("bull:mail:id", "bull:mail:meta", "bull:mail:wait", "bull:mail:events", "bull:mail:stalled-check", "bull:mail:completed"),
		kind{3000, "bull:mail:<n 999999>", "bull:mail:*"}, kind{10, "bull:mail:<n 999999>:lock", "bull:mail:*:lock"},
		kind{200, "bull:{video}:repeat:<hex 32>:17<n 99999999999>", "bull:{video}:repeat:*:*"}),
	"Laravel": append(singles("laravel_database_queues:default", "laravel_database_queues:default:notify"),
		kind{5000, "laravel_database_laravel_cache_:<base62 40>", "laravel_database_laravel_cache_:*"},
		kind{5000, "shop_database_shop_cache_<base62 40>", "shop_database_shop_cache_*"},
		kind{300, "laravel_database_laravel_cache_:<hex 40>:timer", "laravel_database_laravel_cache_:*:timer"}),
	"PHP":         {{20000, "PHPREDIS_SESSION:<base32 26>", "PHPREDIS_SESSION:*"}},
	"base64url":   {{20000, "sess:<base64url 32>", "sess:*"}, {5000, "link:<base64url 21>:hits", "link:*:hits"}, {5000, "video:<base64url 11>", "video:*"}},
	"base64":      {{20000, "token:<base64 43>=", "token:*"}},
	"prefixed":    {{5000, "cus_<base62 14>", "cus_*"}, {5000, "sess_<base64url 32>", "sess_*"}},
	"short codes": {{5000, "url:<base62 6>", "url:*"}, {3000, "commit:<hex 7>", "commit:*"}, {3000, "shard:<hex 4>", "shard:*"}, {500, "otp:<lower 8>", "otp:*"}},
	"coordinates": {{900, "geo:<signed>.<n 999>,<signed>.<n 999>", "geo:*,*"}, {900, "chat/<signed>|{<signed>}", "chat/*|{*}"}, {300, "订单-<n 9999>", "订单-*"}},
	"short serials": append(singles("{v12}:inbox", "{sha256}:inbox", "{s3}:inbox"),
		kind{500, "{u1<n 9>00<n 99>}:inbox", "{*}:inbox"}, kind{1, "{u270}:inbox", "{*}:inbox"}, kind{1, "{u7}:inbox", "{*}:inbox"}),
	"chance words": {
		{600, "token:<base64url 32>", "token:*"}, {1, "token:Wunjwuc-a1B2c3D4e5", "token:*"}, {1, "token:a1B2c3D4e5-SyqGcftw-T8X", "token:*"},
		{1, "token:a1B2c3D4e5-metadata", "token:*-metadata"}, {1, "token:Settings-a1B2c3D4e5", "token:Settings-*"},
	},
	"few teams":       append(eachWord(20, 1, "config:WORD", "config:WORD"), kind{20, "team:<name>:members", "team:*:members"}),
	"beside bare ids": {{900, "<n 999999999>", "*"}, {400, "socket.io#<base62 20>#", "socket.io#*#"}, {1, "socket.io#aBCDefghijKLmnopqrs7#", "socket.io#*#"}},
	"ULIDs":           {{3000, "event|01<crockford 24>|body", "event|*|body"}},
	"signed":          {{3000, "chat:<signed>:state", "chat:*:state"}, {500, "geo:<signed>.<n 999>:<signed>.<n 999>", "geo:*:*"}},
	"addresses":       {{900, "login:<user>@<name>.com:tries", "login:*:tries"}, {900, "ban:2001:db8:<hex 4>::<hex 3>", "ban:*"}, {900, "ban:<ip>", "ban:*"}, {900, "nic:<hex 2>:<hex 2>:<hex 2>:<hex 2>:<hex 2>:<hex 2>:seen", "nic:*:seen"}},
	"user names":      {{4000, "user:<user>:profile", "user:*:profile"}, {12, "user:<name>:ban", "user:*:ban"}, {1, "user:count", "user:count"}},
	"slugs":           {{4000, "post:<slug>:views", "post:*:views"}, {2000, "page:/blog/<slug>", "page:/blog/*"}, {2000, "page:/shop/<slug>", "page:/shop/*"}},
	"Chinese":         {{1500, "用户:<chinese>:购物车", "用户:*:购物车"}, {500, "订单<n 999999>", "订单*"}, {1, "配置:开关", "配置:开关"}},
	"underscores":     append(singles("site_settings", "events"), kind{1500, "cart_<name>_items", "cart_*_items"}, kind{900, "cart_<name>_total", "cart_*_total"}, kind{900, "user_<n 99999>_fans", "user_*_fans"}),
	"dots":            {{1500, "app.cart.<name>.items", "app.cart.*.items"}, {900, "app.seen.<name>", "app.seen.*"}, {1, "app.version", "app.version"}},
	"tenants":         {{6000, "{tenant<n 300>}:order:<n 99999>", "{tenant*}:order:*"}, {3000, "{tenant42}:order:<n 99999>", "{tenant*}:order:*"}, {3000, "feed:u<n 20000>", "feed:*"}},
	"labels":          {{500, "api:v1:<n 9999>", "api:v1:*"}, {500, "api:v2:<n 9999>", "api:v2:*"}, {500, "oauth2:s3:utf8:db0:<uuid>", "oauth2:s3:utf8:db0:*"}},
	"siblings": append(eachWord(12, 20, "crm:WORD:contact:<n 9999>", "crm:*:contact:*"), append(eachWord(5, 20, "erp:WORD:item:<n 9999>", "erp:WORD:item:*"),
		eachWord(12, 20, "app:WORD:v1:<n 9999>", "app:WORD:v1:*")...)...),
	"catalog": {
		{900, "sku:<among 90>:<n 300>:us", "sku:*:*:us"}, {900, "sku:<among 90>:<n 300><lower 1>:us", "sku:*:*:us"},
		{600, "trip:<among 30>:<name>:stops", "trip:*:*:stops"}, {1, "sku:index:all", "sku:index:all"},
	},
	"timetable": append(eachWord(20, 20, "line:WORD:<n 99><lower 1>", "line:WORD:*"), eachWord(20, 1, "line:WORD:meta", "line:*:meta")...),
	"stems": {
		{900, "item<n 20000>:stock", "item*:stock"}, {900, "order<n 20000>:stock", "order*:stock"},
		{900, "eu:room<n 40>:seats", "eu:room*:seats"}, {900, "eu:hall<n 40>:seats", "eu:hall*:seats"}, {900, "u:<name>19<n 9><n 9>", "u:*"},
	},
	"many stems": {{3000, "item<n 1500>:stock", "item*:stock"}, {3000, "order<n 1500>:stock", "order*:stock"}},
	"few tokens": {{100, "sess:<base64url 32>", "sess:*"}, {1, "sess:abc-a1B2c3D4e5", "sess:*"}},
	"binary": {
		{6000, "k:<bytes 16>", "k:*"}, {3000, "user_<bytes 32>:seen", "user_*:seen"}, {3000, "n:\x00\x00<bytes 2>", "n:*"},
		{3000, "short:<bytes 6>", "short:*"}, {20, "k:\x00\xff<bytes 14>:lock", "k:*:lock"},
	},
	"twelve words":   eachWord(12, 200, "rank:WORD:<n 99999>", "rank:WORD:*"),
	"forty words":    append(eachWord(40, 100, "WORD:<n 99999>", "WORD:*"), eachWord(40, 100, "cache:WORD:<name>", "cache:WORD:*")...),
	"forty stems":    eachWord(40, 100, "WORD_<name>", "WORD_*"),
	"two word ids":   {{3000, "follow:<name>:<name>", "follow:*:*"}, {3000, "repo:<among 200>:branch:<name>", "repo:*:branch:*"}},
	"word then ids":  {{3000, "<name>:inbox", "*:inbox"}, {2000, "<name>:<n 99999>", "*:*"}, {500, "session:<uuid>", "session:*"}, {1, "config:flags", "config:flags"}},
	"word among ids": {{2000, "cache:<name>:<n 9999>", "cache:*:*"}, {2000, "cache:page:<hex 32>", "cache:page:*"}},
	"busy users":     {{20000, "user:<skewed 2000>:order:<n 999999>", "user:*:order:*"}, {9000, "seen:<skewed 2000>:<n 999999>", "seen:*:*"}},
	"times":          {{3000, "hits:<date>T1<n 10>:<n 60>:00", "hits:*:*:*"}, {900, "dau_2024<n 9999>", "dau_*"}},
	"Java": {
		{900, "\xac\xed\x00\x05t\x00\x09user:<hex 4>", "(java) user:*"}, {900, "\xac\xed\x00\x05t\x00\x3auser:<hex 53>", "(java) user:*"}, {900, "userDetailsByUsername::<user>", "userDetailsByUsername::*"},
	},
	"queries":     {{2000, "GET /search?q=<name>&page=<n 50>", "GET /search?q=*&page=*"}, {900, "USER#<name>#ORDER#<n 99999>", "USER#*#ORDER#*"}},
	"glued":       {{3000, "user<n 20000>", "user*"}, {3000, "order<n 20000>", "order*"}},
	"bare e-mail": {{3000, "<user>@<name>.org", "*"}, {100, "job_<n 999>", "job_*"}},
	"bare hex":    append(singles("events", "queue_v2"), kind{700, "<hex 20>", "*"}, kind{3, "job_<n 999>", "job_*"}),
}

func TestNamingHabits(t *testing.T) {
	for habit, kinds := range habits {
		t.Run(habit, func(t *testing.T) {
			names, want := generate(1, kinds)
			families := tableOf(names).Families()
			assert.Equal(t, want, keysByFamily(families))
			assert.True(t, families.Exact)
		})
	}
}
