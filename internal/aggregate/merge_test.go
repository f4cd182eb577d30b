package aggregate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func TestSplitThenMergeEqualsOnePass(t *testing.T) {
	for seed := range uint64(3) {
		whole, merged := testreport.Report(t, testreport.Summary(t, testdump.RandomShards(seed, 1)[0])), testreport.Sum(t, testdump.RandomShards(seed, 4)...)
		merged.EachKey(func(k *summary.Key) { k.Extra.Source = "" })
		exact := func(r *analyze.Report) string {
			var verdicts []string // commands name the dump, so they differ
			for _, f := range r.Findings {
				verdicts = append(verdicts, fmt.Sprint(f.Severity, f.Rule, f.Subject, f.Tally, f.Stake, f.Message, f.Advice))
			}
			require.NotEmpty(t, verdicts)
			return testreport.JSON(t, []any{r.Totals, r.Types, r.Encodings, r.Databases, r.Top, r.Longest, r.Hottest, r.Costliest, r.Coldest,
				r.Patterns, r.Distributions, r.Summary.Slots, r.Tags, r.Summary.Prefixes[0], r.Summary.Deadlines, r.Spikes, verdicts})
		}
		require.Equal(t, exact(whole), exact(testreport.Report(t, merged)))
	}
}

func TestMergerRefusesWhatCannotAddUp(t *testing.T) {
	replica := func(offset string) []byte {
		return testdump.New().Aux("repl-id", "abc").Aux("repl-offset", offset).String("k", 1).Bytes()
	}
	filtered := testreport.Summary(t, testdump.New().String("other", 1).Bytes())
	filtered.Settings.Filter.MinMemory = 1
	nextNight := testreport.Summary(t, replica("3"))
	nextNight.Sources[0].SavedAt += 86400
	for message, second := range map[string]*aggregate.Summary{
		"one is a copy":                testreport.Summary(t, replica("1")),
		"one replication id":           testreport.Summary(t, replica("2")),
		"only the dumps of one backup": nextNight,
		"a different Filter.MinMemory": filtered,
	} {
		var merger aggregate.Merger
		require.NoError(t, merger.Add(testreport.Summary(t, replica("1"))))
		require.ErrorContains(t, merger.Add(second), message)
		assert.EqualValues(t, 1, merger.Summary().Totals.Keys)
	}
}
