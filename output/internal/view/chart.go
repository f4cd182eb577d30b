package view

import (
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/keyname"
)

// BucketLabel names the range of a histogram's bucket.
func BucketLabel(bucket summary.Bucket, format func(int64) string) string {
	switch {
	case bucket.Below == 0:
		return format(bucket.From) + " or more"
	case bucket.Below == bucket.From+1:
		return format(bucket.From)
	case bucket.From == 0:
		return "under " + format(bucket.Below)
	}
	return format(bucket.From) + " to " + format(bucket.Below)
}

// PowersFilled returns a histogram by powers of two with its empty buckets put
// back, and more after them if it has fewer than n.
func PowersFilled(h summary.Histogram, n int) summary.Histogram {
	all := filled(h, func(from int64) int64 { return max(2*from, 1) })
	for len(all) > 0 && len(all) < n && all[len(all)-1].Below > 0 {
		from := all[len(all)-1].Below
		all = append(all, summary.Bucket{From: from, Below: max(2*from, 0)})
	}
	return all
}

// SpansFilled returns a histogram of seconds from zero on, with its empty buckets put back.
func SpansFilled(h summary.Histogram) summary.Histogram {
	if len(h) > 0 && h[0].From > 0 {
		h = append(summary.Histogram{{Below: aggregate.SpanStarts[1]}}, h...)
	}
	return filled(h, func(from int64) int64 {
		at, _ := slices.BinarySearch(aggregate.SpanStarts[:], from+1)
		return aggregate.SpanStarts[at%len(aggregate.SpanStarts)]
	})
}

func filled(h summary.Histogram, next func(from int64) int64) (all summary.Histogram) {
	for i, bucket := range h {
		all = append(all, bucket)
		for from := bucket.Below; i+1 < len(h) && from > 0 && from < h[i+1].From; from = next(from) {
			all = append(all, summary.Bucket{From: from, Below: next(from)})
		}
	}
	return all
}

// Bins sums the slots in n ranges of equal width; n must divide the number of slots.
func Bins(s aggregate.Slots, n int) []summary.Bucket {
	bins, width := make([]summary.Bucket, n), keyname.Slots/n
	for i := range bins {
		bins[i].From, bins[i].Below = int64(i*width), int64((i+1)*width)
	}
	for _, row := range s {
		bins[row.Slot/width].Add(row.Tally)
	}
	return bins
}

// InSpikes sums the spikes of expiry that fall in a bucket of time left to live.
func InSpikes(r *analyze.Report, b summary.Bucket) (sum summary.Tally) {
	for _, spike := range r.Spikes {
		if left := spike.Second - int64(r.Summary.SavedAt()); left >= b.From && (left < b.Below || b.Below == 0) {
			sum.Add(spike.Tally)
		}
	}
	return sum
}
