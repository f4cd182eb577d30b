package view_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/output/internal/view"
)

// outline lists a tree's names and key counts, and checks that children add up to their parent.
func outline(t *testing.T, b *view.Branch) string {
	t.Helper()
	text, sum := fmt.Sprintf("%s=%d", string(b.Name), b.Keys), summary.Tally{}
	if len(b.Children) == 0 {
		return text
	}
	var children []string
	for _, child := range b.Children {
		children = append(children, outline(t, child))
		sum.Add(child.Tally)
	}
	assert.Equal(t, b.Tally, sum, b.Name)
	return text + fmt.Sprint(children)
}

func TestTree(t *testing.T) {
	dump := testdump.New().String("solo:deep:name", 5000)
	for i := range 3 {
		dump.String(fmt.Sprintf("user:%d:fans", i), 10000*(i+1)).String(fmt.Sprintf("user:%d:bio", i), 500).String(fmt.Sprintf("user:%d:age", i), 2)
	}
	summary, err := analyze.Summarize(bytes.NewReader(dump.Bytes()), analyze.DefaultSettings(), analyze.Options{})
	require.NoError(t, err)
	report, err := analyze.NewReport(summary, 10)
	require.NoError(t, err)

	assert.Equal(t, "=10[user:*:=9[user:*:fans=3 user:*:bio=3 user:*:age=3] solo:deep:name=1]", outline(t, view.Tree(report, 100, 2)))
	assert.Equal(t, "=10[user:*:=9[user:*:fans=3 (other)=6] solo:deep:name=1]", outline(t, view.Tree(report, 3, 2)))
	assert.Equal(t, "=10[user:*:=9 (other)=1]", outline(t, view.Tree(report, 1, 2)))

	largest := view.Tree(report, 100, 2).Children[0].Children[0].Largest
	require.Len(t, largest, 2)
	assert.Equal(t, "user:2:fans user:1:fans", fmt.Sprintf("%s %s", largest[0].Name, largest[1].Name))
}

func TestChartFigures(t *testing.T) {
	one := summary.Tally{Keys: 1, Memory: 10}
	starts := func(h summary.Histogram) (from []int64) {
		for _, bucket := range h {
			from = append(from, bucket.From)
		}
		return from
	}
	assert.Equal(t, []int64{0, 1, 2, 4, 8, 16}, starts(view.PowersFilled(summary.Histogram{{From: 0, Below: 1, Tally: one}, {From: 8, Below: 16, Tally: one}}, 6)))
	assert.Equal(t, []int64{0, 10, 60, 300}, starts(view.SpansFilled(summary.Histogram{{From: 300, Below: 900, Tally: one}})))
	assert.Equal(t, []summary.Bucket{{From: 0, Below: 8192, Tally: summary.Tally{Keys: 2, Memory: 20}}, {From: 8192, Below: 16384, Tally: one}},
		view.Bins(aggregate.Slots{{Slot: 0, Tally: one}, {Slot: 8191, Tally: one}, {Slot: 16383, Tally: one}}, 2))
}
