package pattern

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/shape"
)

// A Naming says which family each key is in. It is safe for concurrent use.
type Naming struct {
	globs []string
	known map[string]item // the family of each shape that was learned from, and of each family
	rules []Rule
	name  func(string) string // commonShape, or else the shape itself
	first *Naming             // that has the first say, or nil
}

func newNaming(keys map[string]int64, globs []string, name func(string) string, l learner) *Naming {
	n := &Naming{known: make(map[string]item, len(keys)), name: name, globs: globs}
	for _, pattern := range globs {
		n.known[pattern] = item{shape: pattern}
		delete(keys, pattern)
	}
	shapes := slices.Sorted(maps.Keys(keys))
	items := make([]item, len(shapes))
	for i, shape := range shapes {
		items[i] = item{shape: shape, keys: keys[shape]}
	}
	l.learn(items)
	n.rules = l.rules
	adoptOutliers(items)
	for i := range items {
		items[i].shape = singleStars(name(items[i].shape))
	}
	for _, it := range items {
		n.known[it.shape] = item{shape: it.shape}
	}
	for i, it := range items {
		n.known[shapes[i]] = it
	}
	return n
}

// Of returns the family of a shape, or of a family of another Naming. For a folded shape, that family may have no row.
func (n *Naming) Of(shape string) string { return n.ofString(shape).shape }

// After has n name only the keys that are in no family of first, which may be nil. It returns n, and must precede any use.
func (n *Naming) After(first *Naming) *Naming {
	n.first = first
	return n
}

// Namer returns a new Namer.
func (n *Naming) Namer() *Namer { return &Namer{naming: n, shaper: shape.New(n.globs)} }

// of takes a shape the way that [Table.Add] does: through the rules, until it is known. It overwrites the shape.
func (n *Naming) of(text []byte) (family []byte, learned bool) {
	known, ok := n.known[string(text)]
	if !ok {
		if name := n.name(borrow(text)); name != borrow(text) {
			text = append(text[:0], name...)
			known, ok = n.known[string(text)]
		}
	}
	for i := 0; i < len(n.rules) && !ok; i++ {
		rule := &n.rules[i]
		if end, found := rule.find(borrow(text)); found {
			text = append(append(text[:len(rule.Before)], '*'), text[end:]...)
			known, ok = n.known[string(text)]
		}
	}
	if !ok {
		known.shape = singleStars(n.name(borrow(text)))
	}
	return append(text[:0], known.shape...), known.learned
}

func (n *Naming) ofString(shape string) item {
	family, learned := n.of([]byte(shape))
	return item{shape: string(family), learned: learned}
}

func (n *Naming) couldTake(shape string) bool {
	return slices.ContainsFunc(n.rules, func(r Rule) bool {
		_, ok := r.find(shape)
		return ok
	})
}

// A Namer gives the family of each key, once families have been learned. It is
// not safe for concurrent use: take one for each goroutine.
type Namer struct {
	naming *Naming
	shaper *shape.Shaper
	buffer []byte
	groups heavy.Groups
	passed []bool // for each group
}

// Family returns the family of a key. It is valid until the next call.
func (n *Namer) Family(name []byte) []byte { return n.OfShape(n.shaper.Of(name)) }

// Each yields the position and family of each key, whose name is names[bounds[i]:bounds[i+1]].
// It is several times as fast as [Namer.Family].
func (n *Namer) Each(names []byte, bounds []uint32) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		n.shaper.Shape(names, bounds)
		for i := range n.shaper.Items {
			if !yield(i, n.OfShape(n.shaper.At(i))) {
				return
			}
		}
	}
}

// InFamilies yields the position of each key, and whether it is in one of some families. It names each shape only once.
func (n *Namer) InFamilies(names []byte, bounds []uint32, families []string) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		n.shaper.Group(names, bounds, &n.groups)
		n.passed = n.passed[:0]
		for i, group := range n.groups.Of {
			if int(group) == len(n.passed) {
				n.passed = append(n.passed, slices.Contains(families, borrow(n.OfShape(n.shaper.At(i)))))
			}
			if !yield(i, n.passed[group]) {
				return
			}
		}
	}
}

// OfShape is [Naming.Of] with a result that is valid until the next call.
func (n *Namer) OfShape(shape []byte) []byte {
	if first := n.naming.first; first != nil {
		n.buffer, _ = first.of(append(n.buffer[:0], shape...))
		if _, exists := first.known[string(n.buffer)]; exists {
			return n.buffer
		}
	}
	n.buffer, _ = n.naming.of(append(n.buffer[:0], shape...))
	return n.buffer
}

// A nameCount is the least that a Table can keep for a shape.
type nameCount struct{ names int64 }

func (n *nameCount) Merge(other *nameCount) { n.names += other.names }
func (n *nameCount) Weight() int64          { return n.names }
func (n *nameCount) Count() int64           { return n.names }

// FromNames learns families from some names.
func FromNames(names [][]byte, options Options) *Naming {
	table, shaper := NewTable[nameCount](options), shape.New(options.Globs)
	for _, name := range names {
		table.Add(shaper.Of(name), 1, 1).Stats.names++
	}
	return Learn(table.Finish())
}

// AsGlob returns a SCAN MATCH glob that covers a family. It may match keys of
// other families too: * covers everything.
func AsGlob(family string, options Options) string {
	if slices.Contains(options.Globs, family) {
		return family
	}
	return strings.NewReplacer(`\\`, `\\`, `\*`, "*", shape.JavaMark, shape.JavaHeader+"??").Replace(glob.Quote(family))
}
