package analyze

import (
	"math"
	"math/bits"
)

// Tally counts keys and their memory.
type Tally struct {
	Keys   int64 `json:"keys"`
	Memory int64 `json:"memory"`
}

func (t *Tally) count(memory int64) {
	t.Keys++
	t.Memory += memory
}

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	t.Keys += other.Keys
	t.Memory += other.Memory
}

// Average returns the memory of an average key.
func (t Tally) Average() int64 { return average(t.Memory, t.Keys) }

// Less returns t without a part of it.
func (t Tally) Less(part Tally) Tally { return Tally{t.Keys - part.Keys, t.Memory - part.Memory} }

// A Bucket tallies the keys whose figure is at least From and less than Below.
type Bucket struct {
	From  int64 `json:"from"`
	Below int64 `json:"below,omitempty"` // 0 if there is no upper end
	Tally
}

// A Histogram lists the buckets that hold keys, in ascending order.
type Histogram []Bucket

func (h Histogram) plus(other Histogram) Histogram {
	return mergeRows(h, other, func(b *Bucket) int64 { return b.From }, func(to, from *Bucket) { to.Add(from.Tally) })
}

// Total returns the sum of the buckets.
func (h Histogram) Total() (total Tally) {
	for _, bucket := range h {
		total.Add(bucket.Tally)
	}
	return total
}

// powerCounts has a bucket for 0 and one for each power of two.
type powerCounts [64]Tally

func (c *powerCounts) add(figure int64, keys Tally) { c[bits.Len64(uint64(figure))&63].Add(keys) }

func (c *powerCounts) histogram() Histogram {
	return histogramOf(c[:], func(i int) int64 { return max(int64(uint64(1)<<i>>1), 0) })
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	year   = 365*day + day/4
)

// spanStarts are the buckets for TTLs and idle times, in seconds. No two lie
// between the same powers of two, which lets one comparison find a bucket.
var spanStarts = [...]int64{
	0, 10, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour,
	day, 3 * day, 7 * day, 14 * day, 30 * day, 90 * day, year, 10 * year,
}

// spanByBits gives, for each bit length, the lowest bucket that it can fall in and where the next starts.
var spanByBits = func() (table [64]struct{ bucket, next int64 }) {
	for length := range table {
		table[length].next = math.MaxInt64
		for bucket, start := range spanStarts {
			if uint64(start) > uint64(1)<<length>>1 {
				table[length].next = start
				break
			}
			table[length].bucket = int64(bucket)
		}
	}
	return table
}()

type spanCounts [len(spanStarts)]Tally

func (c *spanCounts) count(seconds, memory int64) {
	span := &spanByBits[bits.Len64(uint64(seconds))&63]
	c[span.bucket+1+(seconds-span.next)>>63].count(memory)
}

func (c *spanCounts) histogram() Histogram {
	return histogramOf(c[:], func(i int) int64 {
		if i == len(spanStarts) {
			return 0
		}
		return spanStarts[i]
	})
}

func histogramOf(counts []Tally, start func(bucket int) int64) Histogram {
	histogram := Histogram{}
	for i, tally := range counts {
		if tally.Keys > 0 {
			histogram = append(histogram, Bucket{start(i), start(i + 1), tally})
		}
	}
	return histogram
}
