package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/hurdle"
)

// longestListedName is how much of a name the lists keep, so that huge names cannot fill memory.
const longestListedName = 64 << 10

// A TopList keeps the keys with the highest scores, in a heap whose root is
// the first to go. It copies a key only when that makes the list.
type TopList struct {
	floor hurdle.Hurdle
	limit int
	heap  []scored
}

// NewTopList returns a list for keys with a score of lowest or more.
func NewTopList(limit int, lowest int64) TopList {
	return TopList{limit: limit, floor: hurdle.Lowest(lowest)}
}

type scored struct {
	score int64
	key   *summary.Key
}

func (a scored) worseThan(b scored) bool {
	return a.score < b.score || a.score == b.score && summary.CompareNames(a.key, b.key) > 0
}

func (t *TopList) Offer(score int64, key *summary.Key) {
	if score >= t.floor.Score {
		t.admit(scored{score, key})
	}
}

func (t *TopList) admit(candidate scored) {
	if len(t.heap) < t.limit {
		own := new(summary.Key)
		own.CopyCut(candidate.key, longestListedName)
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
		root.key.CopyCut(candidate.key, longestListedName)
		t.sink(0)
	}
	t.floor = hurdle.Of(t.heap[0].score, t.heap[0].key.Name)
}

func (t *TopList) sink(i int) {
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

func (t *TopList) Sorted(rank summary.Ranking) []summary.Key {
	keys := make([]summary.Key, len(t.heap))
	for i, item := range t.heap {
		keys[i] = *item.key
	}
	return rank.Best(len(keys), keys)
}
