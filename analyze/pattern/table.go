package pattern

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/rdblens/rdblens/internal/heavy"
)

// ExactShapes is the number of distinct shapes up to which figures are exact
// and do not depend on the order of the keys.
const ExactShapes = 8192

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
	namer Namer
	state Snapshot[S] // with rows in no order

	slots   []slot // open addressing over state.Rows
	shift   uint
	scatter uint64 // random, so that chosen names cannot crowd the slots

	known   *known[S] // nil until there is a stencil
	unknown int       // names that fitted none

	rewritten     []byte
	folded        []int64     // by hash, the most weight that one shape has in state.Other
	taken         []takenCell // by hash, what rules took of shapes that they might spare
	heaviestTaken int64
}

type slot struct {
	hash uint32
	row  int32 // 1 + the position in Rows, or 0
}

// NewTable returns an empty table.
func NewTable[S any, P Stats[S]](options Options) *Table[S, P] {
	t := &Table[S, P]{namer: *NewNamer(options), scatter: rand.Uint64() | 1}
	t.state.Globs = convert[shapeText](options.Globs)
	t.rewritten = make([]byte, 0, maxShapeBytes)
	t.reindex()
	return t
}

// Add returns the row that the caller must add a key of the given weight to,
// with the key's shape and a hash of that shape that is the same in every run.
// They are valid until the next call.
func (t *Table[S, P]) Add(name []byte, weight int64) (stats *S, shape []byte, hash uint64) {
	shape = t.namer.Shape(name)
	hash = heavy.Hash(shape)
	if stats = t.find(shape, hash); stats != nil {
		return stats, shape, hash
	}
	return t.addNew(shape, hash, weight)
}

func (t *Table[S, P]) find(shape []byte, hash uint64) *S {
	for i := t.home(hash); t.slots[i].row != 0; i = (i + 1) & (len(t.slots) - 1) {
		if s := t.slots[i]; s.hash == uint32(hash) {
			if row := &t.state.Rows[s.row-1]; string(row.Shape) == string(shape) {
				return &row.Stats
			}
		}
	}
	return nil
}

// addNew is Add for a shape that has no row.
func (t *Table[S, P]) addNew(shape []byte, hash uint64, weight int64) (*S, []byte, uint64) {
	var row Row[S]
	pinned := len(t.namer.globs) > 0 && t.namer.isGlob(shape)
	for i := 0; i < len(t.state.Rules) && !pinned; i++ {
		rule := &t.state.Rules[i]
		end, ok := rule.find(unsafe.String(unsafe.SliceData(shape), len(shape)))
		if !ok {
			continue
		}
		if rule.Apart > 0 && !row.Learned && bytes.IndexByte(shape, '*') >= 0 {
			if taken, busy := t.take(hash, weight); busy {
				row.Taken = taken
				break
			}
		}
		t.rewritten = append(append(append(t.rewritten[:0], rule.Before...), '*'), shape[end:]...)
		shape, hash, row.Learned = t.rewritten, heavy.Hash(t.rewritten), true
		if stats := t.find(shape, hash); stats != nil {
			return stats, shape, hash
		}
	}
	if t.folded != nil && !pinned {
		if !t.admit(hash, weight) {
			return &t.state.Other, shape, hash
		}
		row.Missed = *t.foldedCell(hash)
	}
	if len(t.state.Rows) >= ExactShapes {
		t.makeRoom()
		if stats := t.find(shape, hash); stats != nil {
			return stats, shape, hash
		}
		return t.addNew(shape, hash, weight)
	}
	row.Shape = shapeText(shape)
	if len(t.state.Rows) == cap(t.state.Rows) {
		t.rowsMayMove()
	}
	t.state.Rows = append(t.state.Rows, row)
	if 4*len(t.state.Rows) > len(t.slots) {
		t.reindex()
	} else {
		t.link(len(t.state.Rows) - 1)
	}
	return &t.state.Rows[len(t.state.Rows)-1].Stats, shape, hash
}

func (t *Table[S, P]) home(hash uint64) int { return int(hash * t.scatter >> (t.shift & 63)) }

func (t *Table[S, P]) reindex() {
	t.rowsMayMove()
	if size := max(1024, 1<<bits.Len(uint(max(4*len(t.state.Rows)-1, 0)))); size != len(t.slots) {
		t.slots = make([]slot, size)
	} else {
		clear(t.slots)
	}
	t.shift = uint(64 - bits.TrailingZeros(uint(len(t.slots))))
	for i := range t.state.Rows {
		t.link(i)
	}
}

func (t *Table[S, P]) link(row int) {
	hash := hashText(t.state.Rows[row].Shape)
	i := t.home(hash)
	for t.slots[i].row != 0 {
		i = (i + 1) & (len(t.slots) - 1)
	}
	t.slots[i] = slot{uint32(hash), int32(row + 1)}
}

func hashText(shape shapeText) uint64 {
	var buffer [maxShapeBytes]byte
	return heavy.Hash(append(buffer[:0], shape...))
}
