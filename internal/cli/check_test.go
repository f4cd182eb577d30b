package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/cli"
	"github.com/rdblens/rdblens/internal/testdump"
)

type checked struct {
	OK, Complete bool
	Count        int `json:"breach_count"`
	Breaches     []struct {
		Limit, Subject string
		Value, Allowed float64
	}
	status int
	stderr string
}

// checkOf runs check an hour after the test dumps were saved. Flags are separated by spaces.
func checkOf(t *testing.T, flags string, inputs ...string) (result checked) {
	t.Helper()
	cli.SetClock(t, testdump.SavedAt+3600)
	run := rdblensWith(nil, slices.Concat([]string{"check", "-f", "json"}, strings.Fields(flags), inputs)...)
	if result.status, result.stderr = run.status, run.stderr; run.status != 2 {
		require.NoError(t, json.Unmarshal([]byte(run.stdout), &result), run.stderr)
		require.Equal(t, run.status == 0, result.OK)
		require.Equal(t, run.status != 3, result.Complete)
	}
	return result
}

// lines returns each breach as "limit subject value".
func (c checked) lines() (lines []string) {
	for _, b := range c.Breaches {
		lines = append(lines, fmt.Sprintf("%s %s %.10g", b.Limit, filepath.Base(b.Subject), b.Value))
	}
	return lines
}

// numbered adds n strings of a size, named prefix:0 and so on.
func numbered(b *testdump.Builder, prefix string, n, size int) *testdump.Builder {
	for i := range n {
		b.String(fmt.Sprint(prefix, ":", i), size)
	}
	return b
}

func savedReport(t *testing.T, args ...string) string {
	return tempFile(t, "saved.json", []byte(stdoutOf(t, append([]string{"report", "-f", "json"}, args...)...)))
}

func TestCheckOfSources(t *testing.T) {
	one := func(name string) *testdump.Builder { return testdump.New().String(name, 1) }
	savedAgo := func(seconds int) []byte {
		return testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+3600-seconds)).String("a", 1).Bytes()
	}
	night := func(keys int) []byte { return numbered(testdump.New(), "k", keys, 1).Bytes() }
	unsummed := one("a").Bytes()
	clear(unsummed[len(unsummed)-8:])
	undated := bytes.Replace(unsummed, []byte("ctime"), []byte("other"), 1)
	expired := testdump.New().TTL(-5).String("a", 1).Bytes()
	empty, other := testdump.New().Bytes(), one("b").Bytes()
	for name, test := range map[string]struct {
		flags string
		dumps [][]byte
		want  []string
	}{
		"fine":                {"", [][]byte{other}, nil},
		"empty":               {"", [][]byte{empty}, []string{"min-keys total 0"}},
		"empty, and may be":   {"--min-keys 0", [][]byte{empty, other}, nil},
		"an empty shard":      {"", [][]byte{other, empty}, []string{"min-keys 1.rdb 0"}},
		"a filtered shard":    {"--match b", [][]byte{other, one("a").Bytes()}, nil},
		"too few keys":        {"--min-keys 3", [][]byte{other, one("a").Bytes()}, []string{"min-keys total 2"}},
		"just fresh":          {"", [][]byte{savedAgo(36 * 3600)}, nil},
		"a stale shard":       {"", [][]byte{other, savedAgo(36*3600 + 1)}, []string{"max-age 1.rdb 129601"}},
		"days":                {"--max-age 2d", [][]byte{savedAgo(48 * 3600)}, nil},
		"days and hours":      {"--max-age 1d12h", [][]byte{savedAgo(129601)}, []string{"max-age 0.rdb 129601"}},
		"minutes":             {"--max-age 90m", [][]byte{savedAgo(5401)}, []string{"max-age 0.rdb 5401"}},
		"any age":             {"--max-age 0", [][]byte{savedAgo(1e8)}, nil},
		"a clock a bit ahead": {"", [][]byte{savedAgo(-300)}, nil},
		"from the future":     {"", [][]byte{savedAgo(-86400)}, []string{"max-age 0.rdb -86400"}},
		"no ctime":            {"--allow-unverified", [][]byte{undated}, []string{"max-age 0.rdb -1"}},
		"no checksum":         {"", [][]byte{unsummed}, []string{"allow-unverified 0.rdb 1"}},
		"an AOF's snapshot":   {"--snapshot-only", [][]byte{one("a").Aux("aof-base", "1").Bytes()}, nil},
		"all expired":         {"", [][]byte{expired}, []string{"min-keys total 0"}},
		"an expired shard":    {"", [][]byte{other, expired}, []string{"min-keys 1.rdb 0"}},
		"a shard is missing":  {"--expect-sources 2", [][]byte{other}, []string{"expect-sources total 1"}},
		"a shard too many":    {"--expect-sources 1", [][]byte{other, one("a").Bytes()}, []string{"expect-sources total 2"}},
		"one shard twice":     {"--expect-sources 2", [][]byte{night(500), night(510)}, []string{"expect-sources total 1", "double-count 1.rdb 510"}},
		"servers alike":       {"--expect-sources 2 --allow-duplicates", [][]byte{night(500), night(510)}, nil},
		"an older target":     {"--target redis-6.2", [][]byte{other}, []string{"target 0.rdb 1"}},
		"a newer target":      {"--target redis-8.8", [][]byte{other}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []string
			for i, dump := range test.dumps {
				paths = append(paths, tempFile(t, fmt.Sprint(i, ".rdb"), dump))
			}
			result := checkOf(t, test.flags, paths...)
			assert.Equal(t, test.want, result.lines())
			assert.Equal(t, min(len(test.want), 1), result.status)
		})
	}
}

func TestCheckAgreesWithTheServerOnOffenders(t *testing.T) {
	var long, lengthy int
	for _, key := range fixtures.Answers("demo.rdb").Keys {
		switch {
		case strings.HasPrefix(key.Name, "chart:"):
		case key.Type == "string" && key.Elements > 20:
			lengthy++
		case key.Type != "string" && key.Elements > 2:
			long++
		}
	}
	require.Greater(t, min(long, lengthy), 100, "more than any list holds")
	const flags = "--max-age 0 --max-key-memory 0 --allow chart:* "
	assert.Equal(t, long, checkOf(t, flags+"--max-elements 2", fixtures.Path("demo.rdb")).Count)
	result := checkOf(t, flags+"--max-elements 0 --max-string 20", fixtures.Path("demo.rdb"))
	assert.Equal(t, lengthy, result.Count)
	assert.Len(t, result.Breaches, 100)
}

func TestCheckOfSavedReports(t *testing.T) {
	b := numbered(numbered(testdump.New(), "big", 150, 2000), "small", 300, 10).String("huge", 9000).Hash("wide", 6000)
	for i := range 120 {
		b.Hash(fmt.Sprint("hash:", i), 10).TTL(int64(1000+i)).String(fmt.Sprint("small:", 1000+i), 10)
	}
	shards := []string{tempFile(t, "a.rdb", b.Bytes()), tempFile(t, "b.rdb", numbered(testdump.New(), "more", 30, 2000).Bytes())}
	for _, test := range []struct {
		made, asked string
		breaches    int // or -1 if the report cannot tell
	}{
		{"", "", 1},
		{"--max-elements 0", "", 1},
		{"", "--max-key-memory 5kb --max-string 2000", 4},
		{"", "--max-key-memory 5kb --allow wide", 1},
		{"", "--max-key-memory 1500", -1},
		{"", "--max-string 1999", -1},
		{"", "--max-elements 9", -1},
		{"--max-key-memory 1500 --max-elements 9", "--max-key-memory 1500 --max-elements 9", 182 + 121},
		{"--max-key-memory 1500", "--max-key-memory 1500 --allow big:1*", -1},
		{"--max-key-memory 1500", "--max-key-memory 1500 --top 120", -1},
		{"--top 500", "--max-string 1999 --allow big:1*", 181 - 61 + 1},
		{"--match big:*", "", -1},
		{"--match big:*", "--match big:*", 0},
		{"", "--target redis-8.8", -1},
		{"", "--fail-on no-ttl,big-key", 3},
		{"", "--fail-on no-ttl,big-key --allow wide", 1},
		{"", "--fail-on no-ttl --allow wide --allow sm*", 0},
		{"", "--fail-on no-ttl --allow small:1*", -1},
		{"--max-elements 0", "--fail-on big-key", -1},
	} {
		t.Run(test.made+"/"+test.asked, func(t *testing.T) {
			made := strings.Fields(test.made)
			result := checkOf(t, test.asked, savedReport(t, append(made, shards...)...))
			if test.breaches < 0 {
				assert.Equal(t, 2, result.status)
				assert.Contains(t, result.stderr, "give the dump")
				return
			}
			assert.Equal(t, test.breaches, result.Count, result.stderr)
			assert.Equal(t, checkOf(t, test.asked, shards...), result)
			assert.Equal(t, result, checkOf(t, test.asked+" --threads 1", savedReport(t, append(made, shards[0])...), shards[1]))
		})
	}
}

func TestAllowedKeysCountTowardsNoFinding(t *testing.T) {
	b := numbered(numbered(testdump.New(), "job:1", 200, 10), "job:2", 70, 10)
	for i := range 200 {
		b.TTL(int64(1000+i)).String(fmt.Sprint("job:3:", i), 10)
	}
	dump := tempFile(t, "dump.rdb", b.Bytes())
	assert.Equal(t, []string{"fail-on job:*:* 270"}, checkOf(t, "--fail-on no-ttl", dump).lines())
	assert.Equal(t, []string{"fail-on job:*:* 70"}, checkOf(t, "--fail-on no-ttl --allow job:1:*", dump).lines())
	assert.Zero(t, checkOf(t, "--fail-on no-ttl --allow job:[12]:*", dump).status)
	assert.Equal(t, 1, checkOf(t, "--allow * --max-total-memory 1kb", dump).status, "but they take memory")
}

func TestFailOnWarningsAlone(t *testing.T) {
	lasting := tempFile(t, "dump.rdb", numbered(testdump.New(), "k", 2000, 10).Bytes())
	assert.Equal(t, 1, checkOf(t, "--fail-on no-ttl", lasting).status)
	assert.Zero(t, checkOf(t, "--fail-on no-ttl:warning", lasting).status)
	assert.Contains(t, checkOf(t, "--fail-on no-ttl:warning", fixtures.Path("demo.rdb")).lines(), "fail-on login:* 355")
}

func TestCheckAgainstABaseline(t *testing.T) {
	of := func(keys int) string {
		return tempFile(t, "dump.rdb", numbered(testdump.New(), "k", keys, 100).Bytes())
	}
	four, five := of(4), of(5)
	for _, baseline := range []string{four, savedReport(t, four, "--depth", "1", "--max-elements", "7")} {
		assert.Zero(t, checkOf(t, "--max-growth 25 --max-shrink 1 --max-elements 9 --baseline "+baseline, five).status)
		assert.Equal(t, []string{"max-growth total 25"}, checkOf(t, "--max-growth 24.9% --baseline "+baseline, five).lines())
	}
	assert.Equal(t, []string{"max-shrink total 20"}, checkOf(t, "--max-growth 1 --max-shrink 19 --baseline "+five, four).lines())
	assert.Equal(t, 1, checkOf(t, "--max-growth 1000000 --baseline "+of(0), five).status)
	assert.Equal(t, 2, checkOf(t, "--max-growth 50 --baseline "+savedReport(t, four, "--match", "k:1"), five).status)
	cut := tempFile(t, "cut.rdb", contentsOf(t, four)[:200])
	for _, baseline := range []string{cut, tempFile(t, "zero.json", nil), filepath.Join(t.TempDir(), "missing.json")} {
		result := checkOf(t, "--max-growth 1 --baseline "+baseline, five)
		assert.Equal(t, 3, result.status)
		assert.Empty(t, result.Breaches)
	}
}

func TestCheckRefusesWrongUsage(t *testing.T) {
	dump := fixtures.Path("demo.rdb")
	for _, flags := range []string{
		"--fail-on big-keys", "--fail-on=", "--max-growth 5", "--baseline " + dump, "--max-age 36", "--max-age -1h", "--max-age d",
		"--max-age 1d-1h", "--max-age 1ms", "--max-age 1e99d", "--max-age=", "--max-shrink -5", "--max-shrink nan", "--label type=a", "--label 1=a",
		"--baseline - --max-growth 5 -",
	} {
		assert.Equal(t, 2, checkOf(t, flags, dump).status, flags)
	}
}

func TestDamageOutranksBreaches(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("demo.rdb"))
	dump[len(dump)-1]++
	result := rdblensWith(dump, "check", "-")
	assert.Equal(t, 3, result.status)
	assert.Regexp(t, `^INCOMPLETE .*\n  damaged: .*checksum.*\n(.*\n)*  max-elements: chart:episodes`, result.stdout)

	partial := tempFile(t, "partial.json", []byte(rdblensWith(dump, "-", "-f", "json").stdout))
	assert.Equal(t, 3, checkOf(t, "--max-key-memory 1", partial).status)
}

func TestCheckWritesItsFileDespiteABreach(t *testing.T) {
	path := filepath.Join(t.TempDir(), "check.txt")
	result := rdblensWith(numbered(testdump.New(), "\x1b[2J", 2000, 50).Bytes(), "check", "-", "--max-age", "0", "--max-string", "49", "-o", path)
	assert.Equal(t, 1, result.status)
	assert.Contains(t, result.stderr, "2,000 breaches")
	text := string(contentsOf(t, path))
	assert.Equal(t, 7, strings.Count(text, "\n"))
	assert.Contains(t, text, "max-string: and 1,995 more, 2,000 in all")
	assert.NotContains(t, text, "\x1b")
}
