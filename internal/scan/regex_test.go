package scan

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRegexAgreesWithRegexp(f *testing.F) {
	for _, expression := range []string{
		``, `^$`, `a`, `^a+:`, `b$`, `^(a|b1)*:\d+$`, `(?i)AB`, `\bab\b`, `a\B`, `(?m)^b$`, `a.b`, `(?s)a.b`, `[^a]{3}`, `é`, `^.{4}$`,
		`^a|b$`, `a*?`, `[^\x00-\x{10FFFF}]`, `(?i)\x{212A}`, `\Aa\z`, `a.{12}b$`, // the last needs too many states
	} {
		f.Add(expression, "k\xff")
	}
	f.Fuzz(func(t *testing.T, expression, more string) {
		want, err := regexp.Compile(expression)
		if err != nil {
			t.Skip()
		}
		got, random := compileRegex(expression), rand.New(rand.NewPCG(1, 1))
		pieces := []string{"a", "a", "a", "b", "b", "1", ":", "\n", " ", "A", "k", "é", more}
		for range 3000 {
			var name []byte
			for sorts, left := 1+random.IntN(len(pieces)), random.IntN(1<<random.IntN(7)); left > 0; left-- {
				name = append(name, pieces[random.IntN(sorts)]...)
			}
			require.Equal(t, want.Match(name), got.Match(name), "%q", name)
		}
	})
}
