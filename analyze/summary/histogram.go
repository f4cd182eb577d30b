package summary

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
)

// Tally counts keys and their memory.
type Tally struct {
	Keys   int64 `json:"keys"`
	Memory int64 `json:"memory"`
}

// AddKey counts one key.
func (t *Tally) AddKey(memory int64) {
	t.Keys++
	t.Memory += memory
}

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	t.Keys += other.Keys
	t.Memory += other.Memory
}

// Average returns the memory of an average key.
func (t Tally) Average() int64 { return arith.Average(t.Memory, t.Keys) }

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
	return lists.Merge(h, other, func(b *Bucket) int64 { return b.From }, func(to, from *Bucket) { to.Add(from.Tally) })
}

// AddKey counts a key in a histogram whose buckets hold one figure each.
func (h *Histogram) AddKey(figure, memory int64) {
	at, found := slices.BinarySearchFunc(*h, figure, func(b Bucket, figure int64) int { return cmp.Compare(b.From, figure) })
	if !found {
		*h = slices.Insert(*h, at, Bucket{From: figure, Below: figure + 1})
	}
	(*h)[at].AddKey(memory)
}

// Total returns the sum of the buckets.
func (h Histogram) Total() (total Tally) {
	for _, bucket := range h {
		total.Add(bucket.Tally)
	}
	return total
}

// SpanStarts are the buckets for TTLs and idle times, in seconds. No two lie
// between the same powers of two, which lets one comparison find a bucket.
var SpanStarts = [...]int64{
	0, 10, units.Minute, 5 * units.Minute, 15 * units.Minute, units.Hour, 3 * units.Hour, 6 * units.Hour, 12 * units.Hour,
	units.Day, 3 * units.Day, 7 * units.Day, 14 * units.Day, 30 * units.Day, 90 * units.Day, units.Year, 10 * units.Year,
}
