package pattern

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// ExactShapes is the number of distinct shapes up to which figures are exact
// and do not depend on the order of the keys.
const ExactShapes = 8192

// Options configure naming. The zero value is the default.
type Options struct {
	// Globs name families of the user's own. The first that matches wins.
	Globs []string
}

// Stats is a pointer to what the caller keeps for each shape. The zero S is empty.
type Stats[S any] interface {
	*S
	Merge(*S)
	Weight() int64 // memory, or hits
	Count() int64  // keys
}

// A Table counts shapes in bounded memory. Equal sequences of calls give equal
// tables. It is not safe for concurrent use.
type Table[S any, P Stats[S]] struct {
	state Snapshot[S] // with rows in no order
	index heavy.Index // of state.Rows

	guesses       []uint32
	targets       []target // of each rule
	rewritten     []byte
	folded        *heavy.Sketch // of the shapes in state.Other
	taken         []takenCell   // by hash, what rules took of shapes that they might spare
	heaviestTaken int64
}

// A target is what a rule makes of a shape that ends with its After.
type target struct {
	shape []byte
	hash  uint64
}

// A Place is where the keys of a shape are counted.
type Place[S any] struct {
	Stats *S
	// Shape is that of the row, which a rule may have rewritten. It is empty if the keys were folded.
	Shape keyname.Bytes
	Hash  uint64 // of Shape
}

// NewTable returns an empty table.
func NewTable[S any, P Stats[S]](options Options) *Table[S, P] {
	return &Table[S, P]{state: Snapshot[S]{Version: version, Globs: lists.Convert[keyname.Bytes](options.Globs)}}
}

// reserve makes room for n more rows. It may move and merge rows, and so ends the life of all places.
func (t *Table[S, P]) reserve(n int) {
	if len(t.state.Rows) > ExactShapes {
		t.makeRoom()
	}
	if rows := t.state.Rows; len(rows)+n > cap(rows) && len(rows) > ExactShapes/8 {
		// In one stride, since each buffer that is left behind costs page faults, and with little to spare.
		const step = 256
		t.state.Rows = append(make([]Row[S], 0, max(len(rows), ExactShapes)+n+step), rows...)
	}
	t.state.Rows = slices.Grow(t.state.Rows, n)
}

// Add returns the place to which the caller must add some keys of one shape,
// given their number and weight. It is valid until the table is next added to.
func (t *Table[S, P]) Add(shape []byte, keys, weight int64) Place[S] {
	t.reserve(1)
	hash := heavy.Hash(shape)
	if at := t.index.Find(hash); at >= 0 {
		return t.place(at, hash)
	}
	return t.addUnknown(shape, &heavy.Item{Hash: hash, Count: keys, Weight: weight}, match{})
}

// HasFolded reports whether some shapes are in Other.
func (t *Table[S, P]) HasFolded() bool { return t.folded != nil }

// addUnknown takes a shape that has no row through the rules until it has one, or else makes it one.
func (t *Table[S, P]) addUnknown(shape []byte, keys *heavy.Item, m match) Place[S] {
	var taken int64
	var learned bool
	hash, weight, rules := keys.Hash, keys.Weight, t.state.Rules
	pinned := slices.Contains(t.state.Globs, keyname.Bytes(borrow(shape)))
	for ; !pinned; m = (match{rule: m.rule + 1}) {
		if m.end == 0 {
			if m = nextMatch(rules, m.rule, borrow(shape)); m.end == 0 {
				break
			}
		}
		rule := &rules[m.rule]
		if rule.Apart > 0 && !learned && bytes.IndexByte(shape, '*') >= 0 {
			if lost, busy := t.take(hash, keys.Count, weight); busy {
				taken = lost
				break
			}
		}
		if learned = true; int(m.end)+len(rule.After) == len(shape) {
			shape, hash = t.targets[m.rule].shape, t.targets[m.rule].hash
		} else {
			t.rewritten = append(append(append(t.rewritten[:0], rule.Before...), '*'), shape[m.end:]...)
			shape, hash = t.rewritten, heavy.Hash(t.rewritten)
		}
		if at := t.index.Find(hash); at >= 0 {
			return t.place(at, hash)
		}
	}
	var missed int64
	if t.folded != nil && !pinned {
		if hash%sampleOneIn != 0 && t.folded.Take(hash, weight) {
			t.state.Bound = t.folded.Bound()
			return Place[S]{Stats: &t.state.Other, Hash: hash}
		}
		missed = t.folded.Lost(hash)
	}
	t.state.Rows = append(t.state.Rows, Row[S]{Shape: keyname.Bytes(shape), Missed: missed, Taken: taken, Learned: learned})
	t.index.Add(hash)
	return t.place(len(t.state.Rows)-1, hash)
}

func (t *Table[S, P]) place(at int, hash uint64) Place[S] {
	row := &t.state.Rows[at]
	return Place[S]{&row.Stats, row.Shape, hash}
}

func (t *Table[S, P]) reindex() {
	t.targets = t.targets[:0]
	for _, rule := range t.state.Rules {
		shape := []byte(rule.Before + "*" + rule.After)
		t.targets = append(t.targets, target{shape, heavy.Hash(shape)})
	}
	t.index.Reset(len(t.state.Rows))
	for i := range t.state.Rows {
		t.index.Add(heavy.Hash([]byte(t.state.Rows[i].Shape)))
	}
}

// borrow returns text as a string, which must not be kept.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
