// Package testreport summarizes dumps for tests, which fail if that does.
package testreport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/aggregate"
)

// Summary summarizes one dump under the default settings.
func Summary(t testing.TB, dump []byte) *aggregate.Summary {
	s, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Name: "dump.rdb", Parallel: true})
	require.NoError(t, err)
	return s
}

// Sum adds up dumps as the shards shard0, shard1 and so on.
func Sum(t testing.TB, dumps ...[]byte) *aggregate.Summary {
	var merger aggregate.Merger
	for i, dump := range dumps {
		s := Summary(t, dump)
		s.Sources[0].Name = fmt.Sprint("shard", i)
		require.NoError(t, merger.Add(s))
	}
	return merger.Summary()
}

// Report makes the report on a summary, with all the keys that it lists.
func Report(t testing.TB, s *aggregate.Summary) *analyze.Report {
	report, err := analyze.NewReport(s, aggregate.MinKept)
	require.NoError(t, err)
	return report
}

// JSON returns a value as JSON, so that two can be compared as their users see them.
func JSON(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
