package analyze

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A ranking scores keys for a list, highest first.
type ranking func(*Key) int64

func byMemory(k *Key) int64   { return k.Memory }
func byElements(k *Key) int64 { return k.Elements }
func byFreq(k *Key) int64     { return int64(k.Freq) }
func byIdle(k *Key) int64     { return int64(k.Idle) }
func byTraffic(k *Key) int64  { return product(k.Memory, int64(k.Hits)) }

// product multiplies without overflowing.
func product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}

// best returns the n highest keys of all the lists, in order.
func (rank ranking) best(n int, lists ...[]Key) []Key {
	keys := append([]Key{}, slices.Concat(lists...)...)
	slices.SortStableFunc(keys, func(a, b Key) int {
		if order := cmp.Compare(rank(&b), rank(&a)); order != 0 {
			return order
		}
		return compareNames(&a, &b)
	})
	return head(keys, n)
}

func head[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// longestListedName is how much of a name the lists keep, so that huge names cannot fill memory.
const longestListedName = 64 << 10

// A topList keeps the keys with the highest scores, in a heap whose root is
// the first to go. It copies a key only when that makes the list.
type topList struct {
	floor hurdle
	limit int
	heap  []scored
}

// newTopList returns a list for keys with a score of lowest or more.
func newTopList(limit int, lowest int64) topList {
	return topList{limit: limit, floor: lowestHurdle(lowest)}
}

type scored struct {
	score int64
	key   *Key
}

func (a scored) worseThan(b scored) bool {
	return a.score < b.score || a.score == b.score && compareNames(a.key, b.key) > 0
}

func (t *topList) offer(score int64, key *Key) {
	if score >= t.floor.score {
		t.admit(scored{score, key})
	}
}

func (t *topList) admit(candidate scored) {
	if len(t.heap) < t.limit {
		own := new(Key)
		own.copyCut(candidate.key, longestListedName)
		t.heap = append(t.heap, scored{candidate.score, own})
		if len(t.heap) < t.limit {
			return
		}
		for i := len(t.heap)/2 - 1; i >= 0; i-- {
			t.sink(i)
		}
	} else {
		root := &t.heap[0]
		if !root.worseThan(candidate) {
			return
		}
		root.score = candidate.score
		root.key.copyCut(candidate.key, longestListedName)
		t.sink(0)
	}
	t.floor = hurdleOf(t.heap[0].score, t.heap[0].key.Name)
}

func (t *topList) sink(i int) {
	heap, item := t.heap, t.heap[i]
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].worseThan(heap[child]) {
			child++
		}
		if !heap[child].worseThan(item) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = item
}

func (t *topList) sorted(rank ranking) []Key {
	keys := make([]Key, len(t.heap))
	for i, item := range t.heap {
		keys[i] = *item.key
	}
	return rank.best(len(keys), keys)
}
