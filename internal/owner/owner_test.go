package owner

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
)

func rulesOf(t *testing.T, text string) summary.OwnerRules {
	t.Helper()
	rules, err := Read(strings.NewReader(text))
	require.NoError(t, err, text)
	return rules
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "a:* Zoë Team\nb#*:x $1\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"# owners\n\n  a:*\t\tZoë  Team\t\n b#*:x\u00a0$1 # tenants",
		"\"a:*\"\t\"Zoë Team\"\t# why\n\ufeff'b#*:x' '$1'",
	} {
		assert.Equal(t, summary.OwnerRules{{Glob: "a:*", Owner: "Zoë Team"}, {Glob: "b#*:x", Owner: "$1"}}, rulesOf(t, text), "%q", text)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"a:*":            "want a glob",
		"a:* # team":     "want a glob",
		"a:*,team":       "want a glob",
		"a:*, team":      "want a glob",
		"a:* = team":     "no owner's name",
		"a:* -> team":    "no owner's name",
		"team a:*":       "no owner's name",
		"my key:* team":  "no owner's name",
		"a:*\tteam\t2gb": "more after the owner",
		`"a:* team`:      "never closed",
		`"a:*","team"`:   "after the closing quote",
		"“a:*” team":     "curly quote",
		"a:*\u200b team": "hidden character",
		"a:* Zo\xeb":     "not UTF-8",
		"a:* $2":         "no * for $2",
		"a:* $0":         "$0 stands for nothing",
		`a:* ""`:         "empty",
		"a:* \x1b]0;x":   "cannot be shown",
	} {
		_, err := Read(strings.NewReader("ok:* team\r\n\r\n" + line))
		require.ErrorContains(t, err, "line 3: ", line)
		assert.ErrorContains(t, err, want, line)
	}
	_, err := Read(strings.NewReader("# nothing yet\n"))
	assert.ErrorContains(t, err, "no line")
}

func TestOwner(t *testing.T) {
	a := NewAssigner(rulesOf(t, "crm:vip:* sales\ncrm:*:contact:* $1\nq:*:* ${2}_of_$1\ntmp:* (unowned)\nt* us$\n"))
	for key, want := range map[string]string{
		"crm:vip:contact:1": "sales", "crm:acme:contact:1:contact:2": "acme", "q:a:b": "b_of_a", "top": "us$",
		"crm::contact:1": summary.Unowned, "crm:(unowned):contact:1": summary.Unowned, "tmp:1": summary.Unowned, "other": summary.Unowned, "": summary.Unowned,
	} {
		assert.Equal(t, want, string(a.Owner([]byte(key))), key)
	}
	long := "crm:" + strings.Repeat("x", 5000)
	first := string(a.Owner([]byte(long + "1:contact:1")))
	assert.LessOrEqual(t, len(first), longestName)
	assert.NotEqual(t, first, string(a.Owner([]byte(long+"2:contact:1"))))
}

func TestAFormattedGlobReadsBackAndMatches(t *testing.T) {
	for _, name := range []string{"plain", "two words", "#hash", `"quoted"`, "ends,", "\xff\x00\n", `back\slash`, "“curly", "star*", "wide\u3000space", ""} {
		line := FormatGlob(glob.Quote(name)) + " team"
		assert.Equal(t, "team", string(NewAssigner(rulesOf(t, line)).Owner([]byte(name))), line)
	}
}

func TestReassigned(t *testing.T) {
	before := rulesOf(t, "a:* ann\nb:* bob\nt:*:* $1")
	for after, want := range map[string]string{
		"a:* ann\nb:* bob\nt:*:* $1":            "",
		"b:* bob\nt:*:* $1\na:* ann":            "",
		"c:* cy\na:* ann\nb:* bob\nt:*:* $1":    "cy (unowned)",
		"a:* ann\nb:* bob\nt:*:* $1\n* cy":      "cy (unowned)",
		"a:x:* bob\na:* ann\nb:* bob\nt:*:* $1": "ann bob (unowned)",
		"*:x cy\na:* ann\nb:* bob\nt:*:* $1":    "ann bob cy acme (unowned)",
		"a:* bob\nb:* bob\nt:*:* $1":            "ann bob",
	} {
		var changed []string
		reassigned := Reassigned(before, rulesOf(t, after))
		for _, name := range []string{"ann", "bob", "cy", "acme", summary.Unowned} {
			if reassigned(name) {
				changed = append(changed, name)
			}
		}
		assert.Equal(t, want, strings.Join(changed, " "), after)
	}
}
