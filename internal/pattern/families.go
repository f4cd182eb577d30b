package pattern

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
)

// A Family is the keys that share a pattern.
type Family[S any] struct {
	Pattern string
	Stats   S
	// Missed is the most weight that belongs here but was counted elsewhere.
	Missed int64
}

// Families is the final grouping. Rows and Other add up to the totals.
// They share memory with the snapshot that they are from, and so are only for reading.
type Families[S any] struct {
	Rows  []Family[S] // heaviest first, then by pattern
	Other S           // the shapes that were folded
	// Bound is the most that one folded shape weighs, or that one row missed.
	Bound int64
	// Exact says that nothing was folded or missed.
	Exact bool

	*Naming
	namer *Namer // for OfName
}

// Families finishes the table, learns the ids that look like words, and returns the families.
func (t *Table[S, P]) Families() *Families[S] { return Align[S, P](t.Finish())[0] }

// OfName returns the family of a key. It is not safe for concurrent use.
func (f *Families[S]) OfName(name []byte) string { return string(f.namer.Family(name)) }

// Align groups several snapshots under the same family names, by learning from them all.
func Align[S any, P Stats[S]](snapshots ...Snapshot[S]) []*Families[S] {
	naming, aligned := Learn[S, P](snapshots...), make([]*Families[S], len(snapshots))
	for i := range snapshots {
		aligned[i] = familiesOf[S, P](&snapshots[i], naming)
	}
	return aligned
}

// Learn returns the family names of [Align], without their sums.
func Learn[S any, P Stats[S]](snapshots ...Snapshot[S]) *Naming {
	keys := map[string]int64{}
	var rules []Rule
	var globs []string
	folded, name := false, func(text string) string { return text }
	if slices.ContainsFunc(snapshots, func(s Snapshot[S]) bool { return s.Version < version && len(s.Rows) > 0 }) {
		name = commonShape
	}
	for _, s := range snapshots {
		folded = folded || s.Bound > 0
		rules = withRules(rules, renamed(s.Rules, name), 4*maxRules)
		globs = append(globs, lists.Convert[string](s.Globs)...)
		// The same keys come back night after night, so they are not added up.
		own := make(map[string]int64, len(s.Rows))
		for i := range s.Rows {
			if row := &s.Rows[i]; !slices.Contains(s.Globs, row.Shape) {
				text := name(string(row.Shape))
				own[text] += P(&row.Stats).Count()
				keys[text] = max(keys[text], own[text])
			}
		}
	}
	return newNaming(keys, globs, name, learner{rules: rules, limit: math.MaxInt, partial: folded})
}

func familiesOf[S any, P Stats[S]](s *Snapshot[S], g *Naming) *Families[S] {
	f := &Families[S]{Bound: max(s.Bound, 0), Naming: g, namer: g.Namer()}
	P(&f.Other).Merge(&s.Other)
	// The families are ranked before they are summed, since their stats are large to move.
	type ranked struct {
		pattern string
		weight  int64
		rows    int
	}
	folded, positions := P(&f.Other).Weight(), make(map[string]int, len(s.Rows))
	targets, order := make([]item, len(s.Rows)), make([]ranked, 0, len(s.Rows))
	for i := range s.Rows {
		targets[i] = g.ofString(string(s.Rows[i].Shape))
		at, ok := positions[targets[i].shape]
		if !ok {
			at, positions[targets[i].shape], order = len(order), len(order), append(order, ranked{pattern: targets[i].shape})
		}
		order[at].weight += P(&s.Rows[i].Stats).Weight()
		order[at].rows++
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(a.pattern, b.pattern)
	})
	f.Rows = slices.Grow(f.Rows, len(order))[:len(order)]
	for at, family := range order {
		f.Rows[at].Pattern, positions[family.pattern] = family.pattern, at
	}
	for i, to := range targets {
		at := positions[to.shape]
		row, family := &s.Rows[i], &f.Rows[at]
		if order[at].rows == 1 {
			family.Stats = row.Stats
		} else {
			P(&family.Stats).Merge(&row.Stats)
		}
		switch {
		case to.learned:
			family.Missed = max(family.Missed, folded)
		case row.Taken > 0 && g.couldTake(to.shape):
			family.Missed += row.Missed + row.Taken
		default:
			family.Missed += row.Missed
		}
		f.Bound = max(f.Bound, family.Missed)
	}
	f.Exact = f.Bound == 0 && P(&f.Other).Count() == 0
	return f
}
