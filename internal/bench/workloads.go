package main

import "strings"

// A workload is a recipe for a dump.
type workload struct {
	name, about string
	count       int      // of draws from keys, at scale 1
	server      []string // arguments of the server that writes it
	keys        []keyRecipe
}

// A keyRecipe makes keys of one sort. Its name and item are [template]s.
type keyRecipe struct {
	share               int // of the draws
	command, name, item string
	items               span // 1 if zero
	manyItems           span // for one key in manyOneIn
	manyOneIn           int
	ttlPercent          int
}

type span struct{ least, most int }

const (
	always = 100

	// These two only show the time that does not depend on the keys: to start, and for each family.
	tiny, families = "tiny", "families"
)

// coreWorkloads are those on which every command is timed.
var coreWorkloads = []string{"apps", "small", "mixed", "giant"}

func isLarge(workload string) bool { return workload != tiny && workload != families }

var smallKeys = []keyRecipe{
	{share: 1, command: "SET", name: "session:<uuid>", item: "<hex,16>", ttlPercent: always},
	{share: 1, command: "SET", name: "user:<key>:logins", item: "<number,100000>"},
	{share: 1, command: "SET", name: "rate:10.<number,255>.<number,255>.<number,255>:<key>", item: "<number,100>", ttlPercent: always},
	{share: 1, command: "SET", name: "product:stock:<key>", item: "<word><hex,8>"},
}

var workloads = []workload{
	{name: "apps", about: "4 million, named as Spring, Django, Celery, BullMQ and Laravel name theirs", count: 4_000_000, keys: []keyRecipe{
		{share: 14, command: "SET", name: "spring:session:sessions:expires:<uuid>", item: "<bytes,0>", ttlPercent: always},
		{share: 6, command: "HSET", name: "spring:session:sessions:<uuid>", ttlPercent: always,
			item: "creationTime <bytes,24> lastAccessedTime <bytes,24> maxInactiveInterval <bytes,16>"},
		{share: 10, command: "SET", name: "celery-task-meta-<uuid>", item: "<json,2,6>"},
		{share: 8, command: "SET", name: ":1:views.decorators.cache.cache_page..GET.<hex,32>.<hex,32>.en-us.UTC", item: "<bytes,32,240>", ttlPercent: always},
		{share: 8, command: "SET", name: "sess:<base64,32>", item: "<json,2,5>", ttlPercent: always},
		{share: 8, command: "HSET", name: "bull:<word>-queue:<key>", item: "name <word> data <json,2> timestamp <time> delay 0"},
		{share: 7, command: "SET", name: "laravel_database_laravel_cache_:<hex,40>", item: "i:<number,9999>;", ttlPercent: always},
		{share: 7, command: "SET", name: "ratelimit:/api/v2/<word>:<letters,4,9>.<letters,4,9>@example.com", item: "<number,60>", ttlPercent: always},
		{share: 7, command: "SET", name: "prod:tenant:<letters,4,9>:user:<number,9999999>:preferences", item: "<bytes,8,80>"},
		{share: 8, command: "SET", name: serviceKey, item: "<number,100000>", ttlPercent: 50},
		{share: 17, command: "SET", name: serviceKey, item: "<bytes,4,120>", ttlPercent: 50},
	}},
	{name: "small", about: "5 million short strings, half with a TTL", count: 5_000_000, keys: smallKeys},
	{name: "mixed", about: "2 million of every type, with values that compress", count: 2_000_000, keys: []keyRecipe{
		{share: 35, command: "SET", name: "session:<uuid>", item: "<json,3,20>", ttlPercent: always},
		{share: 15, command: "SET", name: "product:stock:<key>", item: "<number,100000>"},
		{share: 5, command: "SET", name: "cache:html:<hex,16>", item: "<json,20,120>", ttlPercent: always},
		{share: 20, command: "HSET", name: "user:<key>:account", item: "<word><item> <word><number,99999>", items: span{4, 24}},
		{share: 8, command: "SADD", name: "user:<key>:favourites", item: "<number,5000000>", items: span{1, 60}},
		{share: 5, command: "SADD", name: "user:<key>:tags", item: "t<number,5000000>", items: span{1, 30}, manyOneIn: 50, manyItems: span{200, 3000}},
		{share: 6, command: "ZADD", name: "best:<word>:<key>", item: "<number,100000> m<number,5000000>", items: span{1, 30}, manyOneIn: 50, manyItems: span{200, 1500}},
		{share: 5, command: "RPUSH", name: "inbox:{<key>}:mails", item: "<json,2>", items: span{1, 12}, manyOneIn: 100, manyItems: span{300, 1500}},
		{share: 1, command: "XADD", name: "audits:<key>", item: "<time>-0 verb <word> n <number,9999>", items: span{1, 40}},
	}},
	{name: "giant", about: "6, with millions of elements each", count: 16_000, keys: []keyRecipe{
		{share: 4, command: "SADD", name: "show:1:viewers", item: "v<serial>", items: span{1000, 1000}},
		{share: 4, command: "HSET", name: "show:1:notes", item: "entry:<serial> <word><hex,8>", items: span{1000, 1000}},
		{share: 4, command: "RPUSH", name: "jobs:waiting", item: "<json,3>", items: span{1000, 1000}},
		{share: 2, command: "ZADD", name: "chart:overall", item: "<number,1000000> artist:<serial>", items: span{1000, 1000}},
		{share: 1, command: "XADD", name: "audits:all", item: "<time>-0 verb <word> id <hex,8>", items: span{1000, 1000}},
		{share: 1, command: "APPEND", name: "show:1:transcript", item: "<json,5>", items: span{1000, 1000}},
	}},
	{name: "java", about: "3 million, named after classes and methods, some with Java's binary header", count: 3_000_000, keys: []keyRecipe{
		{share: 4, command: "SET", name: "com.example.<word>.service.impl.LookupServiceImpl.findBy<one,Id,Owner,Code>::<number,999999999>", item: "<bytes,40,200>", ttlPercent: always},
		{share: 2, command: "SET", name: "hibernate:entity:com.example.domain.model.<one,Invoice,Customer,Shipment>#<key>", item: "<bytes,40,120>"},
		{share: 2, command: "SET", name: "\xac\xed\x00\x05t\x00\x1bwarehouse:levels:<digits,10>", item: "<number,5000>"},
		{share: 1, command: "HSET", name: "redisson_lock__{billing:<uuid>}", item: "<uuid>:<number,200> 1", ttlPercent: always},
		{share: 1, command: "SET", name: "metrics.prod.eu-west-1.<word>-gateway.latency.<one,p50,p95,p99>.<time>", item: "<number,90000>", ttlPercent: always},
	}},
	{name: "urls", about: "3 million cached pages and requests, named by URL", count: 3_000_000, keys: []keyRecipe{
		{share: 4, command: "SET", item: "<bytes,20,120>", ttlPercent: always,
			name: "page:https://shop.example.com/catalog/<word>/<letters,4,9>-<letters,4,9>-<key>?colour=<number,20>&utm_source=<word>"},
		{share: 3, command: "SET", name: "http:GET:/api/v3/organizations/<uuid>/projects/<number,99999>/members?page=<number,40>", item: "<json,1,4>", ttlPercent: always},
		{share: 2, command: "SET", name: "thumb:s3://media-example/uploads/20<digits,2>/<digits,2>/<hex,64>.jpg@<one,120x120,640x480>", item: "<hex,32>"},
		{share: 1, command: "SADD", name: "crawl:seen:www.<letters,5,12>.example.org/<letters,3,8>/<letters,3,8>", item: "<number,999999>", items: span{1, 8}},
	}},
	{name: "tokens", about: "3 million named by long random tokens, with hash tags and LFU counters", count: 3_000_000,
		server: []string{"--maxmemory-policy", "allkeys-lfu"}, keys: []keyRecipe{
			{share: 4, command: "SET", name: "oauth:access_token:<base64,86>", item: "<json,2,4>", ttlPercent: always},
			{share: 2, command: "SET", name: "oauth:refresh_token:{<number,2000000>}:<base64,43>", item: "<hex,32>", ttlPercent: always},
			{share: 2, command: "SET", name: "idempotency:{<hex,8>}:payments:<uuid>", item: "<number,999>", ttlPercent: always},
			{share: 2, command: "HSET", name: "device:<hex,64>:push", item: "os <one,ios,android> seen <time>"},
		}},
	{name: families, about: "164,000 in 6,561 families", count: 164_000, keys: []keyRecipe{
		{share: 1, command: "SET", name: strings.Repeat("<one,red,green,blue>:", 8) + "<key>", item: "<json,1,4>", ttlPercent: 50},
	}},
	{name: tiny, about: "25 short strings", count: 25, keys: smallKeys},
}

const serviceKey = "production:<word>-service:v2:<word>:<key>:<one,summary,detail,counters>"
