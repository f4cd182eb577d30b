package pattern

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/shape"
)

// A Family is the keys that share a pattern.
type Family[S any] struct {
	Pattern string
	Stats   S
	// Missed is the most weight that belongs here but was counted elsewhere.
	Missed int64
}

// Families is the final grouping. Rows and Other add up to the totals.
type Families[S any] struct {
	Rows  []Family[S] // heaviest first, then by pattern
	Other S           // the shapes that were folded
	// Bound is the most that one folded shape weighs, or that one row missed.
	Bound int64
	// Exact says that nothing was folded or missed.
	Exact bool

	grouping *grouping
	globs    []string
	namer    *Namer // for OfName
}

// Families learns the ids that look like words, and returns the families. The
// table stays as it is.
func (t *Table[S, P]) Families() *Families[S] { return Align[S, P](t.Snapshot())[0] }

// Of returns the family of a shape that [Table.Add] returned, or of a pattern
// from another grouping. For a folded shape, that family may have no row.
func (f *Families[S]) Of(shape string) string { return f.grouping.ofString(shape).shape }

// Namer returns a new Namer for these families.
func (f *Families[S]) Namer() *Namer { return &Namer{grouping: f.grouping, shaper: shape.New(f.globs)} }

// OfName returns the family of a key. It is not safe for concurrent use.
func (f *Families[S]) OfName(name []byte) string { return string(f.namer.Family(name)) }

// Align groups several snapshots under the same family names, by learning from them all.
func Align[S any, P Stats[S]](snapshots ...Snapshot[S]) []*Families[S] {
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
		globs = append(globs, convert[string](s.Globs)...)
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
	g := newGrouping(keys, globs, name, learner{rules: rules, limit: math.MaxInt, partial: folded})
	aligned := make([]*Families[S], len(snapshots))
	for i := range snapshots {
		aligned[i] = familiesOf[S, P](&snapshots[i], g)
	}
	return aligned
}

func familiesOf[S any, P Stats[S]](s *Snapshot[S], g *grouping) *Families[S] {
	f := &Families[S]{Bound: max(s.Bound, 0), grouping: g, globs: convert[string](s.Globs)}
	f.namer = f.Namer()
	P(&f.Other).Merge(&s.Other)
	folded, positions := P(&f.Other).Weight(), map[string]int{}
	for i := range s.Rows {
		row := &s.Rows[i]
		to := g.ofString(string(row.Shape))
		if _, ok := positions[to.shape]; !ok {
			positions[to.shape] = len(f.Rows)
			f.Rows = append(f.Rows, Family[S]{Pattern: to.shape})
		}
		family := &f.Rows[positions[to.shape]]
		P(&family.Stats).Merge(&row.Stats)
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
	slices.SortFunc(f.Rows, func(a, b Family[S]) int {
		return cmp.Or(cmp.Compare(P(&b.Stats).Weight(), P(&a.Stats).Weight()), cmp.Compare(a.Pattern, b.Pattern))
	})
	return f
}

// A grouping says which family each shape is in.
type grouping struct {
	known map[string]item // the family of each shape that was learned from, and of each family
	rules []Rule
	name  func(string) string // commonShape, or else the shape itself
}

func newGrouping(keys map[string]int64, globs []string, name func(string) string, l learner) *grouping {
	g := &grouping{known: make(map[string]item, len(keys)), name: name}
	for _, pattern := range globs {
		g.known[pattern] = item{shape: pattern}
		delete(keys, pattern)
	}
	shapes := slices.Sorted(maps.Keys(keys))
	items := make([]item, len(shapes))
	for i, shape := range shapes {
		items[i] = item{shape: shape, keys: keys[shape]}
	}
	l.learn(items)
	g.rules = l.rules
	adoptStrays(items)
	for i := range items {
		items[i].shape = singleStars(name(items[i].shape))
	}
	for _, it := range items {
		g.known[it.shape] = item{shape: it.shape}
	}
	for i, it := range items {
		g.known[shapes[i]] = it
	}
	return g
}

// of takes a shape the way that [Table.Add] does: through the rules, until it is known. It overwrites the shape.
func (g *grouping) of(text []byte) (family []byte, learned bool) {
	known, ok := g.known[string(text)]
	if !ok {
		text = append(text[:0], g.name(borrow(text))...)
		known, ok = g.known[string(text)]
	}
	for i := 0; i < len(g.rules) && !ok; i++ {
		rule := &g.rules[i]
		if end, found := rule.find(borrow(text)); found {
			text = append(append(text[:len(rule.Before)], '*'), text[end:]...)
			known, ok = g.known[string(text)]
		}
	}
	if !ok {
		known.shape = singleStars(g.name(borrow(text)))
	}
	return append(text[:0], known.shape...), known.learned
}

func (g *grouping) ofString(shape string) item {
	family, learned := g.of([]byte(shape))
	return item{shape: string(family), learned: learned}
}

func (g *grouping) couldTake(shape string) bool {
	return slices.ContainsFunc(g.rules, func(r Rule) bool {
		_, ok := r.find(shape)
		return ok
	})
}
