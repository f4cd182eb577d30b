package aggregate

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
)

// Distinct joins lists of keys, each key once, with the most memory first.
func Distinct(lists ...[]summary.Key) []summary.Key {
	keys := slices.Concat(lists...)
	order := func(a, b summary.Key) int { return cmp.Or(cmp.Compare(b.Memory, a.Memory), CompareNames(&a, &b)) }
	slices.SortStableFunc(keys, order)
	return slices.CompactFunc(keys, func(a, b summary.Key) bool { return order(a, b) == 0 })
}

// A Ranking scores keys for a list, highest first.
type Ranking func(*summary.Key) int64

// ByMemory ranks keys by their memory.
func ByMemory(k *summary.Key) int64 { return k.Memory }

// ByElements ranks keys by their length.
func ByElements(k *summary.Key) int64 { return k.Elements }

// ByFreq ranks keys by their LFU counter.
func ByFreq(k *summary.Key) int64 { return int64(k.Freq) }

// ByIdle ranks keys by their idle time.
func ByIdle(k *summary.Key) int64 { return int64(k.Idle) }

// ByTraffic ranks keys by memory times estimated hits.
func ByTraffic(k *summary.Key) int64 { return arith.Product(k.Memory, int64(k.Hits)) }

// Best returns the n highest keys of all the lists, in order.
func (rank Ranking) Best(n int, all ...[]summary.Key) []summary.Key {
	keys := append([]summary.Key{}, slices.Concat(all...)...)
	slices.SortStableFunc(keys, func(a, b summary.Key) int {
		if order := cmp.Compare(rank(&b), rank(&a)); order != 0 {
			return order
		}
		return CompareNames(&a, &b)
	})
	return lists.Head(keys, n)
}
