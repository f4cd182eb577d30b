package analyze

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/internal/keyname"
)

// Bins sums the slots in n ranges of equal width; n must divide the number of slots.
func (s Slots) Bins(n int) []Bucket {
	bins, width := make([]Bucket, n), keyname.Slots/n
	for i := range bins {
		bins[i].From, bins[i].Below = int64(i*width), int64((i+1)*width)
	}
	for _, row := range s {
		bins[row.Slot/width].Add(row.Tally)
	}
	return bins
}

// PowersFilled returns a histogram by powers of two with its empty buckets put
// back, and more after them if it has fewer than n.
func (h Histogram) PowersFilled(n int) Histogram {
	all := h.filled(func(from int64) int64 { return max(2*from, 1) })
	for len(all) > 0 && len(all) < n && all[len(all)-1].Below > 0 {
		from := all[len(all)-1].Below
		all = append(all, Bucket{From: from, Below: max(2*from, 0)})
	}
	return all
}

// SpansFilled returns a histogram of seconds from zero on, with its empty buckets put back.
func (h Histogram) SpansFilled() Histogram {
	if len(h) > 0 && h[0].From > 0 {
		h = append(Histogram{{Below: spanStarts[1]}}, h...)
	}
	return h.filled(func(from int64) int64 {
		at, _ := slices.BinarySearch(spanStarts[:], from+1)
		return spanStarts[at%len(spanStarts)]
	})
}

func (h Histogram) filled(next func(from int64) int64) (all Histogram) {
	for i, bucket := range h {
		all = append(all, bucket)
		for from := bucket.Below; i+1 < len(h) && from > 0 && from < h[i+1].From; from = next(from) {
			all = append(all, Bucket{From: from, Below: next(from)})
		}
	}
	return all
}

// Distinct joins lists of keys, each key once, with the most memory first.
func Distinct(lists ...[]Key) []Key {
	keys := slices.Concat(lists...)
	order := func(a, b Key) int { return cmp.Or(cmp.Compare(b.Memory, a.Memory), compareNames(&a, &b)) }
	slices.SortStableFunc(keys, order)
	return slices.CompactFunc(keys, func(a, b Key) bool { return order(a, b) == 0 })
}
