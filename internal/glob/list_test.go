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
		var names [][]byte
		start := joinRandom(random, 3, "a", "b", ":")
		common, sure := m.FirstAfter([]byte(start))
		for range 50 {
			names = append(names, []byte(start+joinRandom(random, 12, "a", "a", "b", ":", "*", "\xff")))
		}
		for i, got := range m.FirstOfEach(nil, append(names, names...), len(start)) { // the second time, all states are built
			if name := names[i%len(names)]; firstOneByOne(m.List, name) != int(got) || m.First(name) != int(got) || sure && common != int(got) {
				require.Failf(t, "wrong glob", "%d for %q in %q", got, name, patterns)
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
		names, before := make([][]byte, 4), m.size
		for i := range names {
			names[i] = []byte(joinRandom(random, 90, strings.Split("0123456789", "")...))
		}
		for i, got := range m.FirstOfEach(nil, names, 0) {
			require.EqualValues(t, firstOneByOne(m.List, names[i]), got)
		}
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
