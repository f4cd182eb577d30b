package pattern

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/glob"
)

func TestShape(t *testing.T) {
	namer := NewNamer(Options{})
	for name, shape := range map[string]string{
		"user:1000:fans":          "user:*:fans",
		"{tenant42}:order:7":      "{tenant42}:order:*",
		"queue:{17}:tasks":        "queue:{*}:tasks",
		"feed:u12345":             "feed:*",
		"order12345":              "order*",
		"rate:10.1.2.3:456":       "rate:*:*",
		"chat:-100:state":         "chat:*:state",
		"job-100":                 "job-*",
		"day/2024-02-29/total":    "day/*/total",
		"sales:2026-W07:eu":       "sales:*:eu",
		"at:2026-01-02T10:30:59Z": "at:*:*:*",
		"plan:7:64K:W10":          "plan:*:64K:W10",
		"etag:abcdefabcdef":       "etag:*",
		"a:1:b:2:c:3:d:4:e:5":     "a:*:b:*:c:*:d:*:e:*",
		"订单42":                    "订单*",

		"feed-abcdefab-abcd-4a3f-a1b2-abcdefabcdef": "feed-*",
		"event:01ARZ3NDEKTSV4RRFFQ69G5FAV":          "event:*",
		"sess:qWeRTyUioPaSdFgHjKlZ":                 "sess:*",
		"sess_Zk3x9Qa7b-x_1Q/ab==":                  "sess_*",
		"login:ann.o'neil+x@mail.example.com:tries": "login:*:tries",
		"reset_ann@example.com":                     "reset_*",
		"ban:2001:db8::8a2e:370":                    "ban:*",
		"nic:00:1a:2b:3c:4d:5e:seen":                "nic:*:seen",

		"blob:" + strings.Repeat("x", 20_000) + ":size": "blob:*:size",
		strings.Repeat("word:", 4000):                   strings.Repeat("word:", 51) + "*",
		strings.Repeat("a.", 25) + "1.2.3.4.5.6.7.8.9":  strings.Repeat("a.", 25) + "*",
	} {
		assert.Equal(t, shape, string(namer.Shape([]byte(name))), name)
	}
	for _, name := range []string{
		"", ":", "\x00\n", "api:v2:oauth2:db0:s3:utf8:sha256:i18n:ec2", "cafe:decade:feed", "getUserPermissionsByTenantID",
		"OAuth2AuthorizedClientService", "celery@worker", "a*b", "用户:配置",
	} {
		assert.Equal(t, name, string(namer.Shape([]byte(name))))
	}
}

func TestFirstGlobNamesTheShape(t *testing.T) {
	options := Options{Globs: []string{"user:1*", "user:*", "a[bc]"}}
	namer := NewNamer(options)
	for name, shape := range map[string]string{"user:12": "user:1*", "user:2:fans": "user:*", "ab": "a[bc]", "a[bc]": "a[bc]*", "job:1": "job:*"} {
		assert.Equal(t, shape, string(namer.Shape([]byte(name))))
		assert.True(t, glob.Compile(AsGlob(shape, options)).Match([]byte(name)), name)
	}
}

func FuzzShapeCoversName(f *testing.F) {
	m := newMaker(1)
	for range 300 {
		f.Add([]byte(m.text("0123abcfxXYZ::--__./@*[\\\xe9", m.IntN(400))))
	}
	namer := NewNamer(Options{})
	f.Fuzz(func(t *testing.T, name []byte) {
		shape := string(namer.Shape(name))
		require.LessOrEqual(t, len(shape), maxShapeBytes)
		require.True(t, glob.Compile(AsGlob(shape, Options{})).Match(name), "%q has the shape %q", name, shape)
	})
}

func TestAssemblyAgreesWithPortableCode(t *testing.T) {
	text := []byte(newMaker(1).name("<bytes 20000>")) // long enough to cross pages
	for at := range len(text) - windowBytes {
		part := text[at : at+at%(windowBytes+1)]
		var fast, portable window
		fast.load(part)
		portable.loadPortable(part)
		clear(fast.text[len(part):])
		if fast != portable {
			require.Equal(t, portable, fast, "%q", part)
		}
	}
}
