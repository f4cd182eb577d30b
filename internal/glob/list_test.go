package glob

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func joinRandom(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func firstOneByOne(l *List, name []byte) int {
	return slices.IndexFunc(l.Globs, func(g *Glob) bool { return g.Match(name) })
}

func TestAListMatchesAsItsGlobsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		patterns := make([]string, random.IntN(8))
		for i := range patterns {
			patterns[i] = joinRandom(random, 6, "a", "b", ":", "*", "*", "?", "[ab]", "[^a]", `\*`, "\xff")
		}
		m := CompileList(patterns).Matcher()
		for range 50 {
			name := []byte(joinRandom(random, 8, "a", "a", "b", ":", "*", "\xff"))
			if want := firstOneByOne(m.List, name); want != m.First(name) {
				require.Equal(t, want, m.First(name), "%q in %q", name, patterns)
			}
		}
	}
}

func TestAMatcherStaysBoundedAndRight(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var patterns []string
	for i := range 200 {
		patterns = append(patterns, fmt.Sprintf("*%03d*%02d", i*5, i%100))
	}
	m, resets := CompileList(patterns).Matcher(), 0
	for range 600 {
		name, before := []byte(joinRandom(random, 60, strings.Split("0123456789", "")...)), m.size
		require.Equal(t, firstOneByOne(m.List, name), m.First(name))
		require.Less(t, m.size, matcherBytes+1<<16)
		if m.size < before {
			resets++
		}
	}
	assert.Positive(t, resets)
}

func TestStarred(t *testing.T) {
	for _, c := range []struct{ pattern, name, want string }{
		{"crm:*:contact:*", "crm:acme:contact:7", "acme|7"},
		{"crm:*:contact:*", "crm:a:b:contact:c:contact:d", "a:b|c:contact:d"},
		{"*:x", "a:x:x", "a:x"},
		{"a?*[0-9]**", "ab-c12", "-c|2"},
		{`\**`, "*", ""},
	} {
		g := Compile(c.pattern)
		var got []string
		for _, text := range g.Starred(make([][]byte, g.Stars()), []byte(c.name)) {
			got = append(got, string(text))
		}
		assert.Equal(t, c.want, strings.Join(got, "|"), c.pattern)
	}
}
