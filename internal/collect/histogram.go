package collect

import (
	"math"
	"math/bits"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
)

// powerCounts has a bucket for 0 and one for each power of two.
type powerCounts [64]summary.Tally

func (c *powerCounts) count(figure, memory int64) { c[bits.Len64(uint64(figure))&63].AddKey(memory) }

func (c *powerCounts) histogram() summary.Histogram {
	return histogramOf(c[:], func(i int) int64 { return max(int64(uint64(1)<<i>>1), 0) })
}

// spanByBits gives, for each bit length, the lowest bucket that it can fall in and where the next starts.
var spanByBits = func() (table [64]struct{ bucket, next int64 }) {
	for length := range table {
		table[length].next = math.MaxInt64
		for bucket, start := range aggregate.SpanStarts {
			if uint64(start) > uint64(1)<<length>>1 {
				table[length].next = start
				break
			}
			table[length].bucket = int64(bucket)
		}
	}
	return table
}()

type spanCounts [len(aggregate.SpanStarts)]summary.Tally

func (c *spanCounts) count(seconds, memory int64) {
	span := &spanByBits[bits.Len64(uint64(seconds))&63]
	c[span.bucket+1+(seconds-span.next)>>63].AddKey(memory)
}

func (c *spanCounts) histogram() summary.Histogram {
	return histogramOf(c[:], func(i int) int64 {
		if i == len(aggregate.SpanStarts) {
			return 0
		}
		return aggregate.SpanStarts[i]
	})
}

func addBuckets(to, from []summary.Tally) {
	for i, tally := range from {
		to[i].Add(tally)
	}
}

func histogramOf(counts []summary.Tally, start func(bucket int) int64) summary.Histogram {
	histogram := summary.Histogram{}
	for i, tally := range counts {
		if tally.Keys > 0 {
			histogram = append(histogram, summary.Bucket{From: start(i), Below: start(i + 1), Tally: tally})
		}
	}
	return histogram
}
