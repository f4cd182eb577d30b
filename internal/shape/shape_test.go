package shape

import (
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
)

func TestShape(t *testing.T) {
	shaper := New(nil)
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
		"item12345:stock":         "item*:stock",
		"app:Order12345:x":        "app:Order*:x",
		":1:product:7":            ":1:product:*",
		"订单42":                    "订单*",

		"feed-abcdefab-abcd-4a3f-a1b2-abcdefabcdef": "feed-*",
		"event:01ARZ3NDEKTSV4RRFFQ69G5FAV":          "event:*",
		"sess:qWeRTyUioPaSdFgHjKlZ":                 "sess:*",
		"sess_Zk3x9Qa7b-x_1Q/ab==":                  "sess_*",
		"v1_Zk3x9Qa7b-x":                            "v1_*",
		"login:ann.o'neil+x@mail.example.com:tries": "login:*:tries",
		"reset_ann@example.com":                     "reset_*",
		"ban:2001:db8::8a2e:370":                    "ban:*",
		"nic:00:1a:2b:3c:4d:5e:seen":                "nic:*:seen",

		"\xac\xed\x00\x05t\x00\x08cart:123": "(java) cart:*",
		"users:\xac\xed\x00\x05t\x00\x0277": "users:(java) *",
		"k:a\x01:\xfe|{7:seen":              "k:**:seen",
		"user_\x00\x00\x00A":                "user_**",
		"a\x00b\x0012":                      "a\x00b\x00*",
		"\xd3\xc3\xbb\xa7:12":               "\xd3\xc3\xbb\xa7:*",

		strings.Repeat("job-", 9) + "4f1c2a9e-abcd-4c1d-a3e2-9d8c7b6a5f40": strings.Repeat("job-", 9) + "*",
		strings.Repeat("ban:", 9) + "2001:db8:85a3:8d3:1319:8a2e:370:7a":   strings.Repeat("ban:", 9) + "*",
		"oauth:access_token:_" + strings.Repeat("Zk3x9Qa", 8):              "oauth:access_token:*",
		"token:_" + strings.Repeat("Zk3x9Qa", 11):                          "token:*",
		"token:" + strings.Repeat("Zk3x9Qa", 11) + "-x_:owner":             "token:*:owner",
		"token:" + strings.Repeat("Zk3x9Qa", 11) + "_owner":                "token:*_owner",
		strings.Repeat("1.", 9000):                                         "*",
		"blob:" + strings.Repeat("x", 20_000) + ":size":                    "blob:*:size",
		strings.Repeat("word:", 4000):                                      strings.Repeat("word:", 51) + "*",
		strings.Repeat("a.", 25) + "1.2.3.4.5.6.7.8.9":                     strings.Repeat("a.", 25) + "*",
	} {
		assert.Equal(t, shape, string(shaper.Of([]byte(name))), name)
	}
	for _, name := range []string{
		"", ":", "\x00\n", "api:v2:oauth2:db0:s3:utf8:sha256:i18n:ec2", "cafe:decade:feed", "getUserPermissionsByTenantID",
		"OAuth2AuthorizedClientService", "celery@worker", "a*b", "用户:配置",
	} {
		assert.Equal(t, name, string(shaper.Of([]byte(name))))
	}
}

func TestFirstGlobNamesTheShape(t *testing.T) {
	shaper := New([]string{"user:1*", "user:*", "a[bc]"})
	for name, shape := range map[string]string{
		"user:12": "user:1*", "user:2:fans": "user:*", "ab": "a[bc]", "a[bc]": "a[bc]*", "job:1": "job:*",
		strings.Repeat("word:", 99): strings.Repeat("word:", 51) + "*",
	} {
		assert.Equal(t, shape, string(shaper.Of([]byte(name))))
	}
}

// randomNames returns a batch of names that are rich in what the rules look for.
func randomNames(count int) (names []byte, bounds []uint32) {
	alphabets := []string{"0123456789", "0123456789abcdef", "abcdef", "ghijkz", "ghiz019", "abAB09xyXY", "WZ", "Aabcd", "\x00\xfe:a"}
	sizes := []int{0, 1, 2, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 12, 15, 16, 17, 26, 33, 70}
	delimiters := []string{"", "", ":", ":", "-", "-", "-", "_", ".", "/", "+", "=", "@", ":-", "é"}
	random, bounds := rand.New(rand.NewPCG(11, 12)), []uint32{0}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range count {
		alphabet, delimiter := pick(alphabets), pick(delimiters)
		for range random.IntN(9) {
			if random.IntN(3) == 0 {
				alphabet, delimiter = pick(alphabets), pick(delimiters)
			}
			for range sizes[random.IntN(1+random.IntN(len(sizes)))] {
				names = append(names, alphabet[random.IntN(len(alphabet))])
			}
			names = append(names, delimiter...)
		}
		bounds = append(bounds, uint32(len(names)))
	}
	return slices.Grow(names, slack), bounds // as a batch has, or AVX2 would leave them to the portable code
}

func TestAssemblyAgreesWithPortableCode(t *testing.T) {
	names, bounds := randomNames(50_001)
	s := New(nil)
	s.applyRules(names, bounds)
	text := string(s.Text)
	s.Text = s.Text[:cap(s.Text)]
	s.writePortable(names)
	require.True(t, text == string(s.Text[:len(text)]), "written")
	cut := slices.Clone(s.parts)
	for i, p := range s.parts {
		var fast, portable window
		part := names[p.start:p.end()]
		fast.load(part)
		portable.loadPortable(part)
		if clear(fast.text[len(part):]); fast != portable {
			require.Failf(t, "loaded", "%q", part)
		}
		end := bounds[sort.Search(len(bounds), func(n int) bool { return bounds[n] >= p.end() })]
		s.parts[i].size = uint16(min(end-p.start, manyBytes))
	}
	uncut := slices.Clone(s.parts)
	s.ids = nil
	s.mark(names)
	marked := s.ids
	s.parts, s.ids = uncut, nil
	s.markPortable(names)
	for i, p := range s.parts {
		if p != cut[i] || s.ids[i] != marked[i] {
			require.Failf(t, "marked", "%q: %d bytes and %b, not %d and %b", names[p.start:p.end()], cut[i].size, marked[i], p.size, s.ids[i])
		}
	}
}

func TestNeighboursInABatchDoNotMatter(t *testing.T) {
	names, bounds := randomNames(5000)
	batch, alone := New(nil), New(nil)
	batch.Shape(names, bounds)
	for i := range batch.Items {
		require.Equal(t, string(alone.Of(names[bounds[i]:bounds[i+1]])), string(batch.At(i)))
	}
}

func TestGroupsGiveEachNameItsOwnShape(t *testing.T) {
	names, bounds := randomNames(5000)
	names = append(names, JavaHeader+"\x00\x03a:1"+"a[bc]"...)
	bounds = append(bounds, uint32(len(names)-5), uint32(len(names)))
	for _, globs := range [][]string{{"*:*:*"}, {"a*1", "a*", "*-", "g?i*"}, {"", "(java)*", "*a:1"}, {"a[bc]", "*_*"}} {
		batch, alone, groups := New(globs), New(globs), new(heavy.Groups)
		batch.Group(names, bounds, groups)
		batch.ApplyGlobs(groups, func(group int) int { return slices.Index(groups.Of, uint32(group)) })
		for i, number := range groups.Of {
			group, want := groups.Items[number], alone.Of(names[bounds[i]:bounds[i+1]])
			require.Equal(t, string(want), string(batch.Text[group.Start:group.End]), globs)
			require.Equal(t, heavy.Hash(want), group.Hash, globs)
		}
	}
}

func FuzzShapeCoversName(f *testing.F) {
	names, bounds := randomNames(100)
	for i := range bounds[1:] {
		f.Add(names[bounds[i]:bounds[i+1]])
	}
	f.Add([]byte(JavaHeader + "\x00\x02*?"))
	shaper := New(nil)
	f.Fuzz(func(t *testing.T, name []byte) {
		shape := string(shaper.Of(name))
		require.LessOrEqual(t, len(shape), MaxBytes)
		require.True(t, glob.Compile(strings.ReplaceAll(glob.Quote(shape), `\*`, "*")).Match(shaper.Names), "%q has the shape %q", name, shape)
	})
}
