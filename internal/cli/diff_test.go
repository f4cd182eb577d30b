package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
)

type changeRow struct {
	Pattern, Key, Status string
	KeysBefore           int   `json:"keys_before"`
	KeysAfter            int   `json:"keys_after"`
	ElementsAfter        int   `json:"elements_after"`
	MemoryBefore         int64 `json:"memory_before"`
	MemoryAfter          int64 `json:"memory_after"`
	LosingTTL            bool  `json:"losing_ttl"`
}

type diffResult struct {
	Complete, Reversed bool
	Totals             changeRow
	Patterns, Keys     []changeRow
}

func diffJSON(t *testing.T, older, newer string) (diff diffResult, families map[string]changeRow) {
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, "diff", older, newer, "-f", "json")), &diff))
	families = map[string]changeRow{}
	for _, row := range diff.Patterns {
		families[row.Pattern] = row
	}
	return diff, families
}

func TestDiffOfTheDemo(t *testing.T) {
	older, newer := fixtures.Path("demo.rdb"), fixtures.Path("demo-next.rdb")
	diff, families := diffJSON(t, older, newer)
	assert.True(t, diff.Complete)
	assert.Equal(t, len(fixtures.Answers("demo.rdb").Keys), diff.Totals.KeysBefore)
	assert.Equal(t, len(fixtures.Answers("demo-next.rdb").Keys), diff.Totals.KeysAfter)
	assert.Equal(t, "new", families["clip:*:waveform"].Status)
	assert.Equal(t, "gone", families["trial:*"].Status)
	assert.True(t, families["cache:feed:*"].LosingTTL)
	assert.Equal(t, "chart:episodes", diff.Keys[0].Key)
	var before, after int64
	for _, row := range diff.Patterns {
		before, after = before+row.MemoryBefore, after+row.MemoryAfter
	}
	assert.Equal(t, []int64{diff.Totals.MemoryBefore, diff.Totals.MemoryAfter}, []int64{before, after})

	for _, format := range []string{"text", "json"} {
		assert.Equal(t, stdoutOf(t, "diff", older, newer, "--sizes-only", "-f", format), stdoutOf(t, "diff", savedReport(t, older), newer, "-f", format))
	}
}

func TestDiffRefusals(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	filtered := rdblensWith(nil, "diff", savedReport(t, demo, "--type", "hash"), demo)
	assert.Equal(t, 2, filtered.status)
	assert.Contains(t, filtered.stderr, "different --type")
	assert.Equal(t, 3, rdblensWith(nil, "diff", demo, "missing.rdb", "-f", "json").status)

	cut := rdblensWith(contentsOf(t, demo)[:100_000], "diff", demo, "-")
	assert.Equal(t, 3, cut.status)
	assert.Contains(t, cut.stdout, "INCOMPLETE")
	assert.NotRegexp(t, `gone|-\d+(\.\d)? \w*B`, cut.stdout)
}
