package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/output"
)

// format1 is a report of the fixtures demo.rdb and odd-keys.rdb, as the first
// release saved it. Users keep such files for years: never make it again.
const format1 = "testdata/format1.json.gz"

// The counts are those of the server that wrote the fixtures, and its sizes are within 0.5%.
func TestFormat1StillOpens(t *testing.T) {
	const keys, serverMemory, serverRestore = 4921 + 44, 4115133 + 17360, 4062776 + 18304
	decode := func(result ran, into any) {
		require.NoError(t, json.Unmarshal([]byte(result.stdout), into), result.stderr)
	}
	for _, format := range output.FormatsOf[*analyze.Report]() {
		assert.Contains(t, stdoutOf(t, "report", format1, "-f", format), "cache:feed:*", format)
	}
	var report judgedReport
	decode(rdblensWith(nil, "report", format1, "-f", "json"), &report)
	assert.EqualValues(t, keys, report.Totals["keys"])
	assert.EqualValues(t, 2576+44, report.Totals["without_ttl"])
	assert.InEpsilon(t, serverMemory, report.Totals["memory"], 0.005)
	text := stdoutOf(t, "report", format1, "-n", "100")
	for _, want := range []string{"chart:episodes is big", "and hot", "1,500 keys of cache:feed:*", "400 entries pending", "355 keys of login:*", `\xff`} {
		assert.Contains(t, text, want)
	}

	check := rdblensWith(nil, "check", format1, "--max-age", "0")
	assert.Equal(t, 1, check.status)
	assert.Contains(t, check.stdout, "3 breaches")
	assert.Contains(t, check.stdout, "chart:episodes in demo.rdb has 12,000 members")

	var capacity struct {
		RestoreBytes int64 `json:"restore_bytes"`
		Shards       []struct{ Keys int }
	}
	decode(rdblensWith(nil, "capacity", format1, "--shards", "3", "-f", "json"), &capacity)
	assert.InEpsilon(t, serverRestore, capacity.RestoreBytes, 0.005)
	assert.Equal(t, []struct{ Keys int }{{1716}, {1610}, {1639}}, capacity.Shards)

	diff, families := diffJSON(t, format1, tempFile(t, "later.rdb", growingDump(0)))
	assert.Equal(t, keys, diff.Totals.KeysBefore)
	assert.Equal(t, 1200, families["login:*"].KeysBefore)

	var trend struct {
		Nights []struct{ Dumps, Keys int }
	}
	decode(rdblensWith(nil, "trend", format1, "-f", "json"), &trend)
	assert.Equal(t, []struct{ Dumps, Keys int }{{2, keys}}, trend.Nights)
}

// The report is what the first release saved of this dump, with a model that left out the rounding of strings.
func TestDiffSaysThatAModelWasCorrected(t *testing.T) {
	const old, note = "testdata/format1-redis-6.0.json.gz", "before rdblens corrected its model of Redis 6.0"
	dump := tempFile(t, "dump.rdb", testdump.New().Aux("redis-ver", "6.0.16").String("greeting", 100).Bytes())
	assert.Contains(t, strings.Join(strings.Fields(stdoutOf(t, "diff", old, dump)), " "), note)
	assert.NotContains(t, stdoutOf(t, "diff", "--sizes-only", dump, dump, "-f", "json"), note)
}
