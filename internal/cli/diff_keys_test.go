package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// differencesOf returns the change of each key that differs, with its reason.
func differencesOf(t *testing.T, args ...string) map[string]string {
	changes := map[string]string{}
	for line := range strings.Lines(stdoutOf(t, append([]string{"diff", "-f", "jsonl"}, args...)...)) {
		var row struct{ Key, Change, Reason string }
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		require.NotContains(t, changes, row.Key)
		changes[row.Key] = strings.TrimSpace(row.Change + " " + row.Reason)
	}
	return changes
}

func exportedNames(t *testing.T, lines string) (names []string) {
	for line := range strings.Lines(lines) {
		var row struct{ Key string }
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		names = append(names, row.Key)
	}
	return names
}

// twoNights returns dumps that were saved an hour apart.
func twoNights() (older, newer []byte) {
	was := testdump.New().Text("same", "a").Int("number", 42).Text("edited", "a").Text("retyped", "a").Text("lost", "a").Text("shrunk", strings.Repeat("a", 900)).
		TTL(3600).Text("due", "a").TTL(3601).Text("early", "a").TTL(9000).Text("near", "a").TTL(9000).Text("far", "a").TTL(9000).Text("kept", "a").
		DB(1).Text("moved", "a")
	is := testdump.Undated().Aux("ctime", fmt.Sprint(testdump.SavedAt+3600)).Text("shrunk", "a").Text("fresh", "a").Hash("retyped", 1).Text("edited", "b").
		Text("number", "42").Text("same", "a").TTL(9010).Text("near", "a").TTL(9011).Text("far", "a").Text("kept", "a").DB(2).Text("other", "a")
	return was.Bytes(), is.Bytes()
}

func TestDiffKeyByKey(t *testing.T) {
	was, is := twoNights()
	older, newer := tempFile(t, "old.rdb", was), tempFile(t, "new.rdb", is)
	assert.Equal(t, map[string]string{
		"edited": "changed value", "shrunk": "changed value", "retyped": "changed type", "lost": "removed", "early": "removed", "moved": "removed",
		"due": "expired", "far": "ttl_changed", "kept": "ttl_changed", "fresh": "added", "other": "added",
	}, differencesOf(t, older, newer))

	for flags, status := range map[string]int{
		"": 1, "--match same --match due --match n*": 0, "--match fresh": 1, "--match near --ttl-tolerance 500ms": 1,
		"--match far --ttl-tolerance 1m": 0, "--match kept --ttl-tolerance 1d": 1, "--db 1 -f csv": 1, "--sizes-only": 2,
		"--match typo": 2, "--db 9 -f csv": 2,
	} {
		assert.Equal(t, status, rdblensWith(is, append([]string{"diff", older, "-", "--exit-code"}, strings.Fields(flags)...)...).status, flags)
	}
	assert.Contains(t, stdoutOf(t, "diff", older, newer, "--match", "typo"), "no key on either side passes the filters")
	saved := savedReport(t, newer)
	assert.Equal(t, 2, rdblensWith(nil, "diff", older, saved, "--exit-code").status, "a report cannot be a gate")
	assert.Equal(t, 2, rdblensWith(contentsOf(t, saved), "diff", older, "-", "--exit-code").status)
	assert.NotContains(t, rdblensWith(contentsOf(t, saved), "diff", older, "-", "-f", "json").stdout, `"compared"`)

	var result struct {
		Compared struct{ Examples []json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, "diff", older, newer, "-f", "json", "--match", "retyped")), &result))
	assert.JSONEq(t, string(result.Compared.Examples[0]), stdoutOf(t, "diff", older, newer, "-f", "jsonl", "--match", "retyped"))
	for _, format := range []string{"text", "json", "html", "csv", "jsonl"} {
		assert.NotContains(t, stdoutOf(t, "diff", older, newer, "--redact", "-f", format), "retyped", format)
	}
}

// EXPIREAT with a time in milliseconds, a common slip, gives such a deadline.
func TestDiffOfADeadlinePastTheYear9999(t *testing.T) {
	older := tempFile(t, "old.rdb", testdump.New().Text("k", "a").Bytes())
	newer := tempFile(t, "new.rdb", testdump.New().TTL(1e12-testdump.SavedAt).Text("k", "a").Bytes())
	for _, format := range []string{"text", "html"} {
		assert.Contains(t, stdoutOf(t, "diff", older, newer, "-f", format), "expires never → year 33,658")
	}
}

func TestDiffOfEmptyDumpsPassesAndSaysSo(t *testing.T) {
	empty := tempFile(t, "empty.rdb", testdump.New().Bytes())
	for _, flags := range [][]string{nil, {"-f", "json"}, {"-f", "csv"}, {"-o", filepath.Join(t.TempDir(), "diff.html")}} {
		ran := rdblensWith(nil, append([]string{"diff", empty, empty, "--exit-code"}, flags...)...)
		assert.Equal(t, 0, ran.status, flags)
		assert.Equal(t, 1, strings.Count(ran.stderr, "neither side has any keys"), flags)
	}
}

// Each release was given the same commands, but for those that it lacks.
func TestEveryReleaseSavesTheSameValues(t *testing.T) {
	dumps, _ := filepath.Glob("../../fixtures/types/*.rdb")
	require.Len(t, dumps, 8)
	for _, dump := range dumps {
		var result struct{ Compared struct{ Same, Changed int } }
		require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, "diff", "../../fixtures/types/redis-7.4.7.rdb", dump, "-f", "json")), &result))
		assert.Zero(t, result.Compared.Changed, dump)
		assert.GreaterOrEqual(t, result.Compared.Same, 28, dump)
	}
}

func TestOutcomesAddUpInEachFamily(t *testing.T) {
	few, _ := namesDump(3, 0)
	many, _ := namesDump(60, 0)
	tokens := func(prefix, colon string, from int) []byte { // more shapes than are counted exactly
		b, random := testdump.New(), rand.New(rand.NewPCG(1, 2))
		for i := range 20_000 {
			name := make([]byte, 14)
			for j := range name {
				name[j] = "ghijklmnopqrstuvwxyz::"[random.IntN(22)]
			}
			if i >= from {
				b.String(prefix+strings.ReplaceAll(string(name), ":", colon), 1).String(fmt.Sprint("user:", i), 1)
			}
		}
		return b.Bytes()
	}
	for _, c := range []struct {
		older, newer []byte
		flags        []string
	}{
		{few, many, nil}, {many, few, nil}, {few, many, []string{"--family", "cart:*:items"}},
		{tokens("", ":", 0), tokens("", ":", 100), nil}, {tokens("word:", "e", 0), tokens("word:", "e", 100), nil}, {tokens("word:", "e", 19_980), tokens("word:", "e", 0), nil},
	} {
		type counts struct{ Same, Added, Removed, Expired, Changed int }
		var result struct {
			Compared counts
			Old, New struct{ Totals struct{ Keys int } }
			Patterns []struct {
				counts
				Pattern string
				Exact   bool
				Folded  bool
				Before  int `json:"keys_before"`
				After   int `json:"keys_after"`
			}
		}
		args := append([]string{"diff", tempFile(t, "old.rdb", c.older), tempFile(t, "new.rdb", c.newer), "-f", "json"}, c.flags...)
		require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, args...)), &result))
		sides := func(c counts) [2]int {
			return [2]int{c.Same + c.Changed + c.Removed + c.Expired, c.Same + c.Changed + c.Added}
		}
		assert.Equal(t, [2]int{result.Old.Totals.Keys, result.New.Totals.Keys}, sides(result.Compared))
		for _, row := range result.Patterns {
			if row.Exact && !row.Folded {
				require.Equal(t, [2]int{row.Before, row.After}, sides(row.counts), row.Pattern)
			}
		}
	}
}

func TestDamageIsNeverALossOrAMatch(t *testing.T) {
	was, _ := twoNights()
	whole, cut := tempFile(t, "whole.rdb", was), tempFile(t, "cut.rdb", was[:len(was)/2])
	for _, sides := range [][2]string{{whole, cut}, {cut, whole}, {cut, cut}} {
		ran := rdblensWith(nil, "diff", sides[0], sides[1], "-f", "json", "--exit-code")
		var result struct {
			Compared struct {
				Identical            bool
				Same, Added, Removed int
			}
		}
		require.NoError(t, json.Unmarshal([]byte(ran.stdout), &result))
		assert.Equal(t, "3 {false 5 0 0}", fmt.Sprint(ran.status, result.Compared))
	}
}

func TestRepeatedNamesArePairedByValue(t *testing.T) {
	shards := func(values ...string) string {
		folder := t.TempDir()
		for i, value := range values {
			dump := testdump.New().Text("config", value).Text("only:"+value, "").Bytes()
			require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".rdb")), dump, 0o600))
		}
		return folder
	}
	assert.Empty(t, differencesOf(t, shards("a", "b"), shards("b", "a")))
	assert.Equal(t, map[string]string{"config": "removed", "only:a": "removed"}, differencesOf(t, shards("a", "b"), shards("b")))
	assert.Equal(t, []string{"only:a"}, exportedNames(t, stdoutOf(t, "export", shards("a", "b"), "--missing-from", shards("b"))))
}

func TestDiffNamesTheWayOutOfTooLittleDisk(t *testing.T) {
	dump := tempFile(t, "dump.rdb", testdump.New().String(strings.Repeat("k", 40_000), 1).Bytes())
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(dump, "none"))
	}
	ran := rdblensWith(nil, "diff", dump, dump)
	assert.Equal(t, 3, ran.status)
	assert.Empty(t, ran.stdout)
	assert.Contains(t, ran.stderr, "--sizes-only")
	assert.Contains(t, stdoutOf(t, "diff", dump, dump, "--sizes-only"), "not compared")
}

func TestCheckFailsOnLostKeys(t *testing.T) {
	night := func(prefixes ...string) string {
		b := testdump.New()
		for _, prefix := range prefixes {
			for i := range 100 {
				b.TTL(90_000).String(fmt.Sprint(prefix, i), 10)
			}
		}
		return savedReport(t, tempFile(t, "dump.rdb", b.Bytes()))
	}
	baseline, tonight := " --baseline "+night("cache:", "session:", "job:"), night("cache:")
	for flags, breaches := range map[string]int{"": 2, ":warning": 1, ":warning --allow session:*": 0} {
		assert.Equal(t, breaches, checkOf(t, "--fail-on lost-keys"+flags+baseline, tonight).Count, flags)
	}
}

func TestAKeyThatIsDueInTheLaterDumpIsMissing(t *testing.T) {
	was := testdump.New().Text("cut short", "a").Text("alive", "a").TTL(60).Text("due anyway", "a")
	is := testdump.Undated().Aux("ctime", fmt.Sprint(testdump.SavedAt+3600)).TTL(3000).Text("cut short", "a").TTL(4000).Text("alive", "a").TTL(60).Text("due anyway", "a")
	assert.Equal(t, []string{"cut short"}, exportedNames(t, rdblensWith(was.Bytes(), "export", "-", "--missing-from", tempFile(t, "new.rdb", is.Bytes())).stdout))
}

func TestExportMissingFrom(t *testing.T) {
	was, is := twoNights()
	older, newer := tempFile(t, "old.rdb", was), tempFile(t, "new.rdb", is)
	lost := []string{"lost", "early", "moved"}
	assert.Equal(t, lost, exportedNames(t, rdblensWith(was, "export", "-", "--missing-from", newer).stdout))
	assert.Equal(t, lost, exportedNames(t, rdblensWith(is, "export", older, "--missing-from", "-", "--type", "string").stdout), "a key that left the filter is not lost")
	assert.Empty(t, stdoutOf(t, "export", older, "--missing-from", older))
	assert.Contains(t, rdblensWith(nil, "export", newer, "--missing-from", older).stderr, "swapped")
	for later, status := range map[string]int{tempFile(t, "cut.rdb", is[:len(is)-20]): 3, newer + ".none": 3, savedReport(t, newer): 2} {
		ran := rdblensWith(nil, "export", older, "--missing-from", later, "--salvage")
		assert.Equal(t, status, ran.status, later)
		assert.Empty(t, ran.stdout)
	}
}

func TestAllowedKeysThatAreStillThereAreNotLost(t *testing.T) {
	night := func(prefixes ...string) string {
		dump := testdump.New()
		for _, prefix := range prefixes {
			for i := range 100 {
				dump.Text(fmt.Sprint(prefix, i), "a")
			}
		}
		return tempFile(t, "dump.rdb", dump.Bytes())
	}
	flags := "--fail-on lost-keys --allow *:cart:* --baseline " + night("shop:cart:", "user:")
	assert.Empty(t, checkOf(t, flags, night("shop:cart:", "user:")).lines())
	assert.Equal(t, []string{"fail-on user:* 100"}, checkOf(t, flags, night("shop:cart:")).lines())
}

func TestAllowingPartOfAFamilyLeavesItOutOfBothSides(t *testing.T) {
	night := func(allowed, lasting int) string {
		dump := testdump.New()
		for i := range allowed {
			dump.Text(fmt.Sprint("s:9999", i), "a")
		}
		for i := range 1000 {
			if i >= lasting {
				dump.TTL(1000)
			}
			dump.Text(fmt.Sprint("s:", i), "a")
		}
		return tempFile(t, "dump.rdb", dump.Bytes())
	}
	const flags = "--fail-on losing-ttl --fail-on lost-keys --allow s:9999* --baseline "
	assert.Empty(t, checkOf(t, flags+night(0, 0), night(200, 0)).lines(), "only allowed keys lack a TTL")
	assert.Empty(t, checkOf(t, flags+night(5000, 0), night(0, 0)).lines(), "only allowed keys are gone")
	assert.Equal(t, []string{"fail-on s:* 0"}, checkOf(t, flags+night(200, 0), night(0, 100)).lines(), "allowed keys hide nothing")
}

func TestAllowHoldsBesideABaselineWhateverTheOtherInputs(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	flags := "--max-age 0 --max-spread 0 --max-elements 0 --max-key-memory 0 --fail-on lost-keys --fail-on no-ttl:warning --allow-duplicates --baseline " + demo
	report := savedReport(t, tempFile(t, "other.rdb", numbered(testdump.New(), "other", 10, 1).Bytes()), "--max-elements", "0", "--max-key-memory", "0")
	for other, status := range map[string]int{demo: 0, report: 0, "absent.rdb": 3} {
		assert.NotEmpty(t, checkOf(t, flags, demo, other).lines(), other)
		result := checkOf(t, flags+" --allow login:?*", demo, other)
		assert.Empty(t, result.lines(), other)
		assert.Equal(t, status, result.status, other)
	}
}
