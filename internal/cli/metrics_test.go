package cli_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// samplesOf returns the value of each series, and fails if one repeats.
func samplesOf(t *testing.T, text string) map[string]int64 {
	require.True(t, utf8.ValidString(text))
	samples := map[string]int64{}
	for line := range strings.Lines(text) {
		if at := strings.LastIndexByte(line, ' '); line[0] != '#' {
			require.NotContains(t, samples, line[:at])
			value, err := strconv.ParseInt(strings.TrimSpace(line[at:]), 10, 64)
			require.NoError(t, err)
			samples[line[:at]] = value
		}
	}
	return samples
}

// awkwardFamilies has too many families and databases, families that read alike once escaped, and lone names.
func awkwardFamilies() []byte {
	b := testdump.New()
	for _, prefix := range []string{"\xff", `\xff`, "a\"\n\\", strings.Repeat("长", 80) + "甲", strings.Repeat("长", 80) + "乙"} {
		numbered(b, prefix, 50, 200)
	}
	b.String("secret:7:token", 9000)
	for db := range 80 {
		b.DB(db).String("secret", 1000).String("secret:*", 1000)
	}
	return b.Bytes()
}

func TestMetricsAreBoundedAndAddUp(t *testing.T) {
	args := []string{"-f", "prometheus", tempFile(t, "dump.rdb", awkwardFamilies()), fixtures.Path("demo.rdb")}
	for digit := range 70 {
		args = append(args, "--pattern", fmt.Sprintf("*%02d", digit))
	}
	text := stdoutOf(t, args...)
	assert.NotContains(t, text, "secret")
	samples := samplesOf(t, text)
	assert.EqualValues(t, 1, samples["rdblens_complete"])
	assert.EqualValues(t, 411+len(fixtures.Answers("demo.rdb").Keys), samples["rdblens_keys"])
	for _, label := range []string{"type", "db", "pattern"} {
		for _, figure := range []string{"keys", "memory_bytes"} {
			var sum, count int64
			for series, value := range samples {
				if strings.HasPrefix(series, "rdblens_"+label+"_"+figure+"{") {
					sum, count = sum+value, count+1
				}
			}
			assert.Equal(t, samples["rdblens_"+figure], sum, label)
			assert.LessOrEqual(t, count, int64(51), label)
		}
	}
}

func TestMetricsOfAwkwardNames(t *testing.T) {
	samples := samplesOf(t, stdoutOf(t, "-f", "prometheus", "--label", `app=a"b`, tempFile(t, "dump.rdb", awkwardFamilies())))
	assert.EqualValues(t, testdump.SavedAt, samples[`rdblens_snapshot_timestamp_seconds{app="a\"b"}`])
	assert.EqualValues(t, 161, samples[`rdblens_pattern_keys{app="a\"b",pattern="(other)"}`])
}

// The exposition format allows a label's name once in a series.
func TestOwnerLabelIsRefusedOnlyBesideOwners(t *testing.T) {
	args := []string{fixtures.Path("demo.rdb"), "-f", "prometheus", "--label", "owner=ops"}
	assert.Contains(t, stdoutOf(t, args...), `rdblens_complete{owner="ops"} 1`)
	ran := rdblensWith(nil, append(args, "--owners", tempFile(t, "owners.txt", []byte("* web\n")))...)
	assert.NotZero(t, ran.status)
	assert.Contains(t, ran.stderr, "the label owner is already in use")
	assert.NotContains(t, ran.stdout, `owner="web"`)
}

func TestAnyFailureWithdrawsTheMetrics(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	for name, test := range map[string]struct {
		args   []string
		status int
	}{
		"damage":         {[]string{tempFile(t, "cut.rdb", contentsOf(t, demo)[:9000])}, 3},
		"missing":        {[]string{demo, "missing.rdb"}, 3},
		"no dump":        {[]string{t.TempDir()}, 3},
		"copies":         {[]string{demo, tempFile(t, "copy.rdb", contentsOf(t, demo))}, 2},
		"a bad config":   {[]string{demo, "--config", tempFile(t, "redis.conf", []byte("hash-max-listpack-entries many\n"))}, 2},
		"no config":      {[]string{demo, "--config", "missing.conf"}, 3},
		"a bad value":    {[]string{demo, "--max-elements", "many"}, 2},
		"a strange flag": {[]string{demo, "--strange"}, 2},
		"no input":       {nil, 2},
	} {
		for command, gauge := range map[string]string{"report": `rdblens_complete{a="b"}`, "check": `rdblens_complete{a="b",command="check"}`} {
			t.Run(command+" "+name, func(t *testing.T) {
				path := tempFile(t, "redis.prom", []byte("rdblens_keys 5\n"))
				result := rdblensWith(nil, slices.Concat([]string{command}, test.args, []string{"-o", path, "--label", "a=b"})...)
				assert.Equal(t, test.status, result.status, result.stderr)
				assert.Equal(t, map[string]int64{gauge: 0}, samplesOf(t, string(contentsOf(t, path))))
				assert.NoFileExists(t, path+".partial")
			})
		}
	}
	assert.Equal(t, map[string]int64{"rdblens_complete": 0}, samplesOf(t, rdblensWith([]byte("REDIS"), "-", "-f", "prometheus").stdout))
}

func TestABreachIsNoFailureOfTheMetrics(t *testing.T) {
	path := tempFile(t, "check.prom", nil)
	assert.Equal(t, 1, rdblensWith(nil, "check", fixtures.Path("demo.rdb"), "--max-age", "0", "--expect-sources", "2", "-o", path).status)
	samples := samplesOf(t, string(contentsOf(t, path)))
	assert.EqualValues(t, 1, samples[`rdblens_complete{command="check"}`])
	assert.EqualValues(t, 1, samples[`rdblens_check_breaches{limit="expect-sources"}`])
}

func TestWithdrawnMetricsNeverReplaceAnInput(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("lru.rdb"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("dump.rdb", dump, 0o600))
	for _, args := range []string{
		"report dump.rdb", "report .", "report", "report . --config missing.conf", "report --strange dump.rdb",
		"report missing.rdb --config=dump.rdb", "check missing.rdb --config missing.conf --baseline dump.rdb",
	} {
		assert.NotZero(t, rdblensWith(nil, strings.Fields(args+" -f prometheus -o dump.rdb")...).status, args)
		require.Equal(t, dump, contentsOf(t, "dump.rdb"), args)
	}
}
