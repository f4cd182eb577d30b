package pattern

import (
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// A Snapshot is a [Table] as plain data, fit to be saved as JSON.
type Snapshot[S any] struct {
	// Version is that of the rules by which names became shapes.
	Version int             `json:"version,omitempty"`
	Globs   []keyname.Bytes `json:"globs,omitempty"`
	// Rules have been applied to Rows, in this order.
	Rules []Rule   `json:"rules,omitempty"`
	Rows  []Row[S] `json:"rows"`
	// Other is the shapes that were folded, of which none weighs more than Bound.
	Other S     `json:"other"`
	Bound int64 `json:"bound"`
	// TakenBound is the most weight that a shape lost to Rules before it got a row of its own.
	TakenBound int64 `json:"taken_bound,omitempty"`
}

// A Row is one shape of a [Snapshot].
type Row[S any] struct {
	Shape keyname.Bytes `json:"shape"`
	Stats S             `json:"stats"`
	// Missed is the most weight that the shape has in Other.
	Missed int64 `json:"missed,omitempty"`
	// Taken is the most weight that it has in the row of a rule.
	Taken int64 `json:"taken,omitempty"`
	// Learned says that the row stands for many shapes.
	Learned bool `json:"learned,omitempty"`
}

// Finish returns the table's contents, sorted by shape, and leaves it unfit for use. A position
// that holds ids beyond doubt is already one row, which keeps it small; every
// other is left for when all shards are in.
func (t *Table[S, P]) Finish() Snapshot[S] {
	t.reserve(0)
	s := t.state
	*t = Table[S, P]{}
	settle[S, P](&s, learner{least: certainValues, partial: true, plainOnly: true})
	s.Rows = append([]Row[S]{}, s.Rows...) // without the table's spare room
	return s
}

// copyRows appends rows that share no memory with the originals.
func copyRows[S any, P Stats[S]](to, from []Row[S]) []Row[S] {
	to = slices.Grow(to, len(from))
	for i := range from {
		row := &from[i]
		to = append(to, Row[S]{Shape: row.Shape, Missed: max(row.Missed, 0), Taken: max(row.Taken, 0), Learned: row.Learned})
		P(&to[len(to)-1].Stats).Merge(&row.Stats)
	}
	return to
}

// Absorb adds a snapshot that was made with the same options.
func (t *Table[S, P]) Absorb(other Snapshot[S]) {
	s := &t.state
	if len(other.Rows) > 0 {
		s.Version = min(s.Version, other.Version)
	}
	rows := copyRows[S, P](s.Rows, other.Rows)
	allowForAbsence[S, P](rows[len(s.Rows):], s)
	allowForAbsence[S, P](rows[:len(s.Rows)], &other)
	s.Rows = rows
	s.Rules = withRules(s.Rules, other.Rules, maxRules)
	P(&s.Other).Merge(&other.Other)
	s.TakenBound += max(other.TakenBound, 0)
	if other.Bound > 0 {
		s.Bound += other.Bound
		t.raiseFolded(other.Bound)
	}
	mergeRows[S, P](s)
	if len(s.Rows) > ExactShapes {
		t.makeRoom()
	} else {
		t.reindex()
	}
}

// allowForAbsence adds to each row that s lacks the most that s can have lost of it.
func allowForAbsence[S any, P Stats[S]](rows []Row[S], s *Snapshot[S]) {
	if s.Bound <= 0 && s.TakenBound <= 0 {
		return
	}
	learned := make(map[keyname.Bytes]bool, len(s.Rows))
	for i := range s.Rows {
		learned[s.Rows[i].Shape] = s.Rows[i].Learned
	}
	for i := range rows {
		row := &rows[i]
		switch learnedThere, present := learned[row.Shape]; {
		case slices.Contains(s.Globs, row.Shape):
		case row.Learned && !learnedThere:
			row.Missed += max(P(&s.Other).Weight(), 0)
		case !present:
			row.Missed += max(s.Bound, 0)
			row.Taken += max(s.TakenBound, 0)
		}
	}
}

// settle learns from the rows of s, keeps the rules and merges what they made alike.
func settle[S any, P Stats[S]](s *Snapshot[S], l learner) {
	items := make([]item, 0, len(s.Rows))
	var rows []*Row[S]
	for i := range s.Rows {
		if row := &s.Rows[i]; !slices.Contains(s.Globs, row.Shape) {
			items, rows = append(items, item{shape: string(row.Shape), keys: P(&row.Stats).Count()}), append(rows, row)
		}
	}
	l.rules, l.limit = s.Rules, maxRules
	l.learn(items)
	// A new family may have any amount of its weight among the folded shapes.
	if len(l.rules) > len(s.Rules) {
		for i, it := range items {
			if it.learned {
				rows[i].Missed = P(&s.Other).Weight()
			}
		}
	}
	s.Rules = l.rules
	var taken int64
	for i, it := range items {
		if row := rows[i]; it.learned {
			if hasID(string(row.Shape)) {
				taken = max(taken, P(&row.Stats).Weight())
			}
			row.Shape, row.Taken, row.Learned = keyname.Bytes(it.shape), 0, true
		}
	}
	s.TakenBound += taken
	mergeRows[S, P](s)
}

// mergeRows sorts the rows, and makes one of those with the same shape.
func mergeRows[S any, P Stats[S]](s *Snapshot[S]) {
	lists.SortLarge(s.Rows, func(row *Row[S]) keyname.Bytes { return row.Shape })
	merged, folded := s.Rows[:0], max(P(&s.Other).Weight(), 0)
	for i := range s.Rows {
		row := &s.Rows[i]
		if i == 0 || row.Shape != merged[len(merged)-1].Shape {
			merged = append(merged, *row)
			continue
		}
		into := &merged[len(merged)-1]
		P(&into.Stats).Merge(&row.Stats)
		into.Missed = min(into.Missed+row.Missed, folded)
		into.Taken += row.Taken
		into.Learned = into.Learned || row.Learned
	}
	clear(s.Rows[len(merged):])
	s.Rows = merged
}
