package aggregate

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
)

func addHistograms(h summary.Histogram, other summary.Histogram) summary.Histogram {
	return lists.Merge(h, other, func(b *summary.Bucket) int64 { return b.From }, func(to, from *summary.Bucket) { to.Add(from.Tally) })
}

// CountFigure counts a key in a histogram whose buckets hold one figure each.
func CountFigure(h *summary.Histogram, figure, memory int64) {
	at, found := slices.BinarySearchFunc(*h, figure, func(b summary.Bucket, figure int64) int { return cmp.Compare(b.From, figure) })
	if !found {
		*h = slices.Insert(*h, at, summary.Bucket{From: figure, Below: figure + 1})
	}
	(*h)[at].AddKey(memory)
}

// SpanStarts are the buckets for TTLs and idle times, in seconds. No two lie
// between the same powers of two, which lets one comparison find a bucket.
var SpanStarts = [...]int64{
	0, 10, units.Minute, 5 * units.Minute, 15 * units.Minute, units.Hour, 3 * units.Hour, 6 * units.Hour, 12 * units.Hour,
	units.Day, 3 * units.Day, 7 * units.Day, 14 * units.Day, 30 * units.Day, 90 * units.Day, units.Year, 10 * units.Year,
}
