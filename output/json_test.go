package output_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/output"
)

func TestStreamedReportEqualsTheMarshalledOne(t *testing.T) {
	for _, name := range []string{"demo.rdb", "odd-keys.rdb", "lru.rdb"} {
		dump := fixtures.Read(name)
		summary, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Name: name})
		require.NoError(t, err)
		report, err := analyze.NewReport(summary, 5)
		require.NoError(t, err)
		want, err := json.Marshal(report)
		require.NoError(t, err)
		var got bytes.Buffer
		require.NoError(t, output.Write(&got, "json", report, output.Style{}))
		require.JSONEq(t, string(want), got.String())
	}
}
