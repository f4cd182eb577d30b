package pattern

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/internal/heavy"
)

// What a full table does. It learns early, and applies those rules to every
// later shape. If that leaves it crowded, it folds its lighter rows into Other
// and from then on gives a shape a row only once it may outweigh the bound.
const (
	maxRules     = 512
	foldedCells  = 1 << 15
	takenCells   = 1 << 12
	sampleOneIn  = 64 // light shapes that get a row anyway, so that late ids are still learned
	crowdedRows  = ExactShapes * 3 / 4
	survivorRows = ExactShapes / 4
)

func (t *Table[S, P]) makeRoom() {
	// Strong evidence first: what is few so far may be many by the end.
	for _, least := range []int{manyBusyValues, manyValues} {
		if len(t.state.Rows) > crowdedRows {
			settle[S, P](&t.state, learner{least: least, partial: true})
		}
	}
	if len(t.state.Rows) > crowdedRows {
		t.fold()
	}
	t.reindex()
}

func (t *Table[S, P]) fold() {
	s := &t.state
	// Rows go by the weight that they are known to have: what they may have missed is much the same for all.
	order := make([]int, len(s.Rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(P(&s.Rows[b].Stats).Weight(), P(&s.Rows[a].Stats).Weight()), cmp.Compare(a, b))
	})
	t.raiseFolded(0)
	light := make([]bool, len(s.Rows))
	for _, i := range order[survivorRows:] {
		light[i] = !slices.Contains(s.Globs, s.Rows[i].Shape)
	}
	kept := s.Rows[:0]
	for i := range s.Rows {
		row := &s.Rows[i]
		if !light[i] {
			kept = append(kept, *row)
			continue
		}
		t.folded.TakeRow(heavy.Hash([]byte(row.Shape)), P(&row.Stats).Weight(), row.Missed)
		P(&s.Other).Merge(&row.Stats)
	}
	clear(s.Rows[len(kept):])
	s.Rows = kept
	s.Bound = t.folded.Bound()
}

// raiseFolded allows for any shape having that much more weight in Other.
func (t *Table[S, P]) raiseFolded(weight int64) {
	if t.folded == nil {
		t.folded = heavy.NewSketch(foldedCells)
	}
	t.folded.Raise(weight)
}

// A takenCell holds a majority vote among the shapes that hash to it. It shows when a rule is taking
// one shape again and again, such as cache:page:* among cache:ID:*, which may be a family of its own.
type takenCell struct {
	hash   uint64
	votes  int64
	weight int64 // of them all
}

// take counts keys that a rule is about to take, unless their shape has become
// busy enough for a row of its own: then it returns the most that it has lost.
func (t *Table[S, P]) take(hash uint64, keys, weight int64) (taken int64, busy bool) {
	if t.taken == nil {
		t.taken = make([]takenCell, takenCells)
	}
	cell := &t.taken[hash%takenCells]
	switch {
	case keys > minApartKeys, cell.hash == hash && cell.votes+keys > minApartKeys:
		cell.votes = 0
		return t.state.TakenBound, true
	case cell.hash == hash || cell.votes == 0:
		cell.hash = hash
		cell.votes += keys
	default:
		cell.votes = max(cell.votes-keys, 0)
	}
	cell.weight += weight
	if cell.weight > t.heaviestTaken {
		t.state.TakenBound += cell.weight - t.heaviestTaken
		t.heaviestTaken = cell.weight
	}
	return 0, false
}
