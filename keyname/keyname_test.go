package keyname

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDisplay(t *testing.T) {
	for name, want := range map[string]string{
		"user:1":     "user:1",
		`App\Models`: `App\Models`,
		"用户:1":       "用户:1",
		"":           `""`,
		"a ":         `"a "`,
		`"a"`:        `"\"a\""`,
		"a\nb\x00\\": `"a\nb\x00\\"`,
		"\x1b[31m":   `"\x1b[31m"`,
		"\xd3\xc3:1": `"\xd3\xc3:1"`,
		"a\u202eb":   `"a\xe2\x80\xaeb"`,
		"\u009b31m用": `"\xc2\x9b31m用"`,
	} {
		assert.Equal(t, want, Display(name))
	}
}

func TestArgument(t *testing.T) {
	for name, want := range map[string]string{
		"user:1":    "user:1",
		"a b;$(id)": "'a b;$(id)'",
		"{t}:*":     "'{t}:*'",
		"it's":      `'"it\x27s"'`,
		`a\`:        `'"a\x5c"'`,
		"-n":        `'"-n"'`,
		"":          `'""'`,
		"a\nb":      `'"a\nb"'`,
	} {
		got, quoted := Argument(name)
		assert.Equal(t, want, got)
		assert.Equal(t, strings.HasPrefix(want, `'"`), quoted)
	}
}

func TestEveryFormLeadsBackToTheName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `\`, `"`, "'", "x", "41", "\n", "\x00", "\xff", "用", " ", "\u202e", "-"}
	for range 5000 {
		name := ""
		for range random.IntN(6) {
			name += pieces[random.IntN(len(pieces))]
		}
		require.Equal(t, name, Candidates(Display(name))[0])
		require.Contains(t, Candidates(UTF8(name)), name)
		word, _ := Argument(name)
		require.Equal(t, name, Candidates(strings.Trim(word, "'"))[0])

		saved, err := json.Marshal(Bytes(name))
		require.NoError(t, err)
		var back Bytes
		require.NoError(t, json.Unmarshal(saved, &back))
		require.Equal(t, name, string(back))
	}
}

// The slots are the answers of CLUSTER KEYSLOT.
func TestSlot(t *testing.T) {
	for name, want := range map[string]int{
		"":                 0,
		"a":                15495,
		"1234567":          1750,
		"12345678":         4117,
		"123456789":        12739,
		"0123456789abcdef": 10405,
		"session:4f1c2a9e-77b0-4c1d-a3e2-9d8c7b6a5f40": 1205,
		"{tenant42}:order:1":                           14826,
		"a{}{b}":                                       15033,
		"a{{b}}c":                                      6215,
		"a{b":                                          13340,
		"x{a-long-hash-tag}{y}":                        1524,
	} {
		got, _ := Slot([]byte(name))
		assert.Equal(t, want, got, name)
	}
}
