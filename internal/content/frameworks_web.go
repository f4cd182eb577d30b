package content

// The frameworks that keep sessions, caches, locks and counters.

// Django names a key PREFIX:VERSION:KEY. Its backends pickle all but integers, and may then compress.
const djangoFormats = "pickle integer zlib gzip zstd lz4 xz"

var django = framework{
	name: "django", title: "Django",
	expiry:   "give the cache a TIMEOUT, and pass no timeout=None",
	compress: "set COMPRESSOR in the cache's OPTIONS, with django-redis",
	keys: []keySpec{
		{id: "session", role: Session, typ: str, names: "*:[0-9]*:django.contrib.sessions.cache*", formats: djangoFormats + " json msgpack"},
		{id: "page", role: Cache, typ: str, names: "*:[0-9]*:views.decorators.cache.cache_* *:[0-9]*:template.cache.*", formats: djangoFormats},
		{id: "cache", role: Cache, typ: str, names: ":[0-9]:* :[0-9][0-9]:*", formats: "pickle"},
		{id: "prefixed-cache", role: Cache, typ: str, names: "*:[0-9]:*", formats: djangoFormats, weak: true},
	},
}

var flaskSession = framework{
	name: "flask-session", title: "Flask-Session", expiry: "set PERMANENT_SESSION_LIFETIME",
	keys: []keySpec{
		{id: "session", role: Session, typ: str, names: "*", formats: "pickle msgpack", starts: []string{"*[\n\xaa]_permanent", "*\n\x00\x00\x00_permanent"}},
	},
}

var rails = framework{
	name: "rails", title: "Rails",
	expiry:   "give the cache store or the session store expires_in or expire_after",
	compress: "give the cache store compress: true and a lower compress_threshold",
	keys: []keySpec{
		{id: "cached-session", role: Session, typ: str, names: "*_session_id:2::*", formats: "marshal zlib"},
		{id: "session", role: Session, typ: str, names: "*", formats: "marshal", starts: []string{"\x04\x08{"}, holds: "_csrf_token"},
		{
			id: "cache", role: Cache, typ: str, names: "*", formats: "marshal zlib text binary",
			starts: []string{"\x04\x08o: ActiveSupport::Cache::Entry", "\x00\x04\x08\\[", "\x01\x78\x9c", "\x00\x11[\x01-\x04\x81-\x84]???????[\x41\xbf]"},
		},
	},
}

var connectRedis = framework{
	name: "connect-redis", title: "connect-redis", expiry: "give the session cookie a maxAge, and leave disableTTL off",
	keys: []keySpec{
		{id: "session", role: Session, typ: str, names: "*", formats: "json", starts: []string{`{"cookie":{*"originalMaxAge":`}},
	},
}

var phpSessions = framework{
	name: "php", title: "PHP", expiry: "set session.gc_maxlifetime",
	compress: "set redis.session.compression, with phpredis 6.1 or later",
	keys: []keySpec{
		{id: "lock", role: Lock, typ: str, names: "*PHPREDIS_SESSION:*_LOCK"},
		{id: "session", role: Session, typ: str, names: "*PHPREDIS_SESSION:*", formats: "php igbinary empty zstd"},
		{id: "prefixed-session", role: Session, typ: str, names: "*", formats: "php", expires: true, starts: []string{"[A-Za-z_][^:;]*|[abdisON][:;]"}},
	},
}

// The object cache plugins name a key PREFIX:GROUP:KEY.
var wordPress = framework{
	name: "wordpress", title: "WordPress", expiry: "set WP_REDIS_MAXTTL",
	keys: []keySpec{
		{id: "post", role: Cache, typ: str, names: "*:posts:[0-9]*", formats: "php igbinary", holds: "post_author post_date"},
		{id: "options", role: Cache, typ: str, names: "*:options:alloptions", formats: "php igbinary", holds: "siteurl"},
		{
			id: "cache", role: Cache, typ: str, weak: true,
			names: "*:options:* *:site-options:* *:posts:* *:post_meta:* *:post-queries:* *:terms:* *:term_meta:* *:term-queries:* *:*_relationships:* " +
				"*:comment:* *:comment_meta:* *:comment-queries:* *:users:* *:user_meta:* *:userlogins:* *:useremail:* *:userslugs:* *:transient:* *:site-transient:*",
		},
	},
}

var spring = framework{
	name: "spring", title: "Spring",
	expiry:   "set spring.cache.redis.time-to-live for a cache, or spring.session.timeout for sessions",
	compress: "wrap its RedisSerializer in one that compresses",
	keys: []keySpec{
		{id: "session", role: Session, typ: hash, names: "*:sessions:*", fields: "creationTime lastAccessedTime maxInactiveInterval sessionAttr:*", least: 2},
		{id: "session-expiry", role: Bookkeeping, typ: str, names: "*:sessions:expires:*", formats: "empty java", weak: true},
		{id: "session-index", role: Bookkeeping, typ: set, names: "*:session:expirations:* *:session:index:* *:expirations:[0-9]* *:index:*", weak: true},
		{id: "session-expirations", role: Bookkeeping, typ: zset, names: "*:sessions:expirations", weak: true},
		{id: "cache", role: Cache, typ: str, names: "*::*", starts: []string{"\xac\xed\x00\x05", `{"@class":"`, `?"java.util.`}},
	},
}

var redisson = framework{
	name: "redisson", title: "Redisson",
	keys: []keySpec{
		{id: "lock", role: Lock, typ: hash, names: "*", formats: "integer text", expires: true, fields: uuid + ":[0-9]* mode", needs: uuid + ":[0-9]*"},
		{id: "limiter", role: RateLimit, typ: hash, names: "*", formats: "integer", fields: "rate interval type keepAliveTime", least: 3},
		{id: "permits", role: RateLimit, typ: zset, names: "*{*}:permits*", weak: true},
		{id: "available", role: RateLimit, typ: str, names: "*{*}:value*", formats: "integer", weak: true},
		{id: "timeouts", role: Bookkeeping, typ: zset, names: "*redisson__timeout__set:* *redisson__idle__set:* *redisson__map_cache__last_access__set:*"},
		{id: "delayed", role: Schedule, typ: list, names: "*redisson_delay_queue:*"},
		{id: "delays", role: Schedule, typ: zset, names: "*redisson_delay_queue_timeout:*"},
	},
}

var rateLimiterFlexible = framework{
	name: "rate-limiter-flexible", title: "rate-limiter-flexible",
	keys: []keySpec{{id: "counter", role: RateLimit, typ: str, names: "*rlflx:*", formats: "integer"}},
}

var rackAttack = framework{
	name: "rack-attack", title: "Rack::Attack",
	keys: []keySpec{{id: "counter", role: RateLimit, typ: str, names: "*rack::attack:*", formats: "integer"}},
}

// Flask-Limiter and SlowAPI count with limits.
var limits = framework{
	name: "limits", title: "limits",
	keys: []keySpec{
		{id: "counter", role: RateLimit, typ: str, names: "*LIMITER/*/[0-9]*/[0-9]*/*", formats: "integer"},
		{id: "window", role: RateLimit, typ: list, names: "*LIMITER/*/[0-9]*/[0-9]*/*", formats: "float integer"},
	},
}

// conventions give a role to keys that any of many libraries may have written.
var conventions = framework{
	keys: []keySpec{
		{
			id: "rate-limit", role: RateLimit, typ: str, formats: "integer", expires: true,
			names: "rl:* *:rl:* *ratelimit:* *rate_limit:* *rate-limit:* *rateLimit:* throttle:* *:throttle:*",
		},
		{id: "lock", role: Lock, typ: str, names: "lock:* locks:* *:lock:* *:lock", formats: ids, longest: 64},
	},
}
