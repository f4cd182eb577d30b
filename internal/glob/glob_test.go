package glob

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// cases are also put to real servers, in server_test.go.
var cases = []struct {
	pattern, name string
	matches       bool
}{
	{"*", "", true},
	{"**", "", false},
	{"", "", true},
	{"", "a", false},
	{"user:*", "user:", true},
	{"user:*", "user", false},
	{"user:*:fans", "user:1:2:fans", true},
	{"user:*:fans", "user:fans", false},
	{"*ab*ab*", "xabab", true},
	{"*ab*ab*", "xaba", false},
	{"a*a", "a", false},
	{"h?llo", "hello", true},
	{"?", "é", false},
	{"??", "é", true},
	{"h[ae]llo", "hallo", true},
	{"h[^e]llo", "hello", false},
	{"[!a]", "b", false},
	{"[z-a]", "m", true},
	{"[a-]", "^", true},
	{"[a-]", "-", false},
	{"[]", "]", false},
	{"[^]", "x", true},
	{`[\]]`, "]", true},
	{"[ab", "b", true},
	{"[", "[", false},
	{`\*`, "*", true},
	{`\*`, "a", false},
	{`a\`, `a\`, true},
	{"a\x00*", "a\x00\n", true},
	{"[\x80-\xff]", "\xc3", true},
}

func TestMatch(t *testing.T) {
	for _, c := range cases {
		assert.Equal(t, c.matches, Compile(c.pattern).Match([]byte(c.name)), "%q against %q", c.pattern, c.name)
	}
}

func TestManyStarsFinish(t *testing.T) {
	assert.False(t, Compile(strings.Repeat("*a", 200)+"*b*").Match(bytes.Repeat([]byte("a"), 100_000)))
}

func TestMatchDoesNotAllocate(t *testing.T) {
	g, name := Compile("user:*[0-9]*:fans"), []byte("user:1000:fans")
	assert.Zero(t, testing.AllocsPerRun(10, func() { g.Match(name) }))
}

func TestQuoteMatchesOnlyItsLiteral(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		literal, other := randomText(random, 3), randomText(random, 3)
		g := Compile(Quote(literal))
		assert.True(t, g.Match([]byte(literal)), "%q", literal)
		assert.Equal(t, literal == other, g.Match([]byte(other)), "%q against %q", literal, other)
	}
}

func randomText(random *rand.Rand, longest int) string {
	const alphabet = "aab**?[[]]^-\\\x00\xe9"
	text := make([]byte, random.IntN(longest+1))
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func BenchmarkPrefix(b *testing.B) {
	g, name := Compile("session:*"), []byte("session:33fdd1b6-b496-4b33-9f7d-df96679d32fe")
	for b.Loop() {
		g.Match(name)
	}
}
