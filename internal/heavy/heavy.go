// Package heavy sums weights by name in bounded memory, and keeps the heavy
// names whatever the order in which they come.
//
// A table is exact until it first fills up. It then drops its light rows and
// puts a filter in front: an array of cells, each an upper bound on the weight
// that any one name hashing there has lost. A name without a row only adds to
// its cell, until that passes the bar and the name is given a row. So no name
// without a row weighs more than the bar, and each row knows how much weight
// it may have missed.
package heavy

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const nameBytesPerRow = 96

// A Row is what a [Table] knows of one name. Its true weight lies between
// Weight and Weight+Missed.
type Row[V any] struct {
	hash       uint64
	start, end uint32
	Weight     int64
	Count      int64 // how many weights make up Weight
	Missed     int64
	Value      V
}

// A Table holds a value of type V for each heavy name. Equal sequences of
// calls give equal tables.
type Table[V any] struct {
	limit   int
	rows    []Row[V]
	names   []byte
	index   []uint32 // open addressing: 1 + the row's position, or 0
	shift   uint
	scatter uint64 // random, so that chosen names cannot crowd the index
	cells   []int64
	bar     int64
	sifted  int64 // all the weight that the cells have taken

	recent          [1 << recentBits]recent
	positions, rest []int32 // what Sift returns: all items, or some
	zero            int64   // keeps the compiler from dropping Sift's first loop
}

// New returns a table that is exact up to limit names, or fewer if they
// average over 96 bytes.
func New[V any](limit int) *Table[V] {
	t := &Table[V]{limit: max(limit, 2), scatter: rand.Uint64() | 1}
	t.reindex(64)
	return t
}

// Add adds weight, which must be positive, to a name. It returns the name's
// value, valid until the next call, or nil if the name is too light to keep.
func (t *Table[V]) Add(name []byte, weight int64) *V {
	return t.AddHashed(Hash(name), name, weight)
}

// AddMany is [Table.Add] for a weight that is made up of several.
func (t *Table[V]) AddMany(name []byte, weight, count int64) {
	if row := t.add(Hash(name), name, weight); row >= 0 {
		t.rows[row].Count += count - 1
	}
}

// AddHashed is [Table.Add] for a caller that has a well-mixed hash of the name.
func (t *Table[V]) AddHashed(hash uint64, name []byte, weight int64) *V {
	if row := t.add(hash, name, weight); row >= 0 {
		return &t.rows[row].Value
	}
	return nil
}

// add returns the position of the name's row, or -1.
func (t *Table[V]) add(hash uint64, name []byte, weight int64) int {
	mask := uint64(len(t.index) - 1)
	for i := t.home(hash); t.index[i] != 0; i = (i + 1) & mask {
		if row := &t.rows[t.index[i]-1]; row.hash == hash && string(t.names[row.start:row.end]) == string(name) {
			row.Weight += weight
			row.Count++
			return int(t.index[i] - 1)
		}
	}
	return t.insert(hash, name, weight)
}

// occupied marks a cell that some row hashes to; the rest of the cell is its bound.
const occupied = 1 << 62

func cellOf(cells []int64, hash uint64) *int64 { return &cells[hash>>32*uint64(len(cells))>>32] }

func (t *Table[V]) home(hash uint64) uint64 { return hash * t.scatter >> (t.shift & 63) }

func (t *Table[V]) insert(hash uint64, name []byte, weight int64) int {
	if len(t.rows) >= t.limit || len(t.rows) > 1 && len(t.names)+len(name) > t.limit*nameBytesPerRow && t.halvingHelps(name) {
		t.dropLightRows()
	}
	var missed int64
	if t.cells != nil {
		cell := cellOf(t.cells, hash)
		if missed = *cell &^ occupied; missed+weight <= t.bar {
			*cell += weight
			t.sifted += weight
			t.raiseBar()
			return -1
		}
		*cell |= occupied
	}
	if len(t.rows) == cap(t.rows) {
		t.grow()
	}
	start := len(t.names)
	t.names = append(t.names, name...)
	t.rows = append(t.rows, Row[V]{hash: hash, start: uint32(start), end: uint32(len(t.names)), Weight: weight, Count: 1, Missed: missed})
	if 2*len(t.rows) > len(t.index) {
		t.reindex(1 << bits.Len(uint(2*cap(t.rows)-1)))
	} else {
		t.link(len(t.rows) - 1)
	}
	return len(t.rows) - 1
}

// grow takes long strides, since each buffer that is left behind costs page faults.
func (t *Table[V]) grow() {
	const stride, usualName = 16, 24
	rows := min(max(stride*len(t.rows), 128), t.limit)
	t.rows = append(make([]Row[V], 0, rows), t.rows...)
	t.names = slices.Grow(t.names, usualName*(rows-len(t.rows)))
}

// halvingHelps keeps one huge name from costing the table its exactness.
func (t *Table[V]) halvingHelps(name []byte) bool {
	return len(t.names) > t.limit*nameBytesPerRow/2+len(name)
}

func (t *Table[V]) dropLightRows() {
	if t.cells == nil {
		t.cells = make([]int64, t.limit)
	}
	bounds := make([]int64, len(t.rows))
	for i := range t.rows {
		bounds[i] = t.rows[i].Weight + t.rows[i].Missed
	}
	slices.Sort(bounds)
	t.bar = max(t.bar, 2*bounds[(len(bounds)-1)/2])
	for i := range t.cells {
		t.cells[i] &^= occupied
	}
	kept, names := t.rows[:0], t.names[:0]
	for _, row := range t.rows {
		cell := cellOf(t.cells, row.hash)
		if bound := row.Weight + row.Missed; bound <= t.bar {
			*cell = max(*cell&^occupied, bound) | *cell&occupied
			t.sifted += row.Weight
			continue
		}
		*cell |= occupied
		start := len(names)
		names = append(names, t.names[row.start:row.end]...)
		row.start, row.end = uint32(start), uint32(len(names))
		kept = append(kept, row)
	}
	t.rows, t.names = kept, names
	clear(t.recent[:])
	t.reindex(len(t.index))
	t.raiseBar()
}

// raiseBar keeps the bar well over the average cell, and so a flood of unique names out of the rows.
func (t *Table[V]) raiseBar() {
	const timesAverage = 5
	if cells := int64(len(t.cells)); timesAverage*float64(t.sifted) > float64(t.bar)*float64(cells) {
		t.bar = max(t.bar, (timesAverage+1)*(t.sifted/cells+1))
	}
}

func (t *Table[V]) reindex(size int) {
	if size == len(t.index) {
		clear(t.index)
	} else {
		t.index = make([]uint32, size)
	}
	t.shift = uint(64 - bits.TrailingZeros(uint(size)))
	for i := range t.rows {
		t.link(i)
	}
}

func (t *Table[V]) link(row int) {
	i := t.home(t.rows[row].hash)
	for t.index[i] != 0 {
		i = (i + 1) & uint64(len(t.index)-1)
	}
	t.index[i] = uint32(row + 1)
}

// Bound returns the most that a name without a row can weigh, which is also
// the most that any row has missed. It is 0 while the table is exact.
func (t *Table[V]) Bound() int64 { return t.bar }

// Len returns the number of rows.
func (t *Table[V]) Len() int { return len(t.rows) }

// All yields each name and its row, oldest first. Both are valid until the
// next call to Add.
func (t *Table[V]) All() iter.Seq2[[]byte, *Row[V]] {
	return func(yield func([]byte, *Row[V]) bool) {
		for i := range t.rows {
			if row := &t.rows[i]; !yield(t.names[row.start:row.end], row) {
				return
			}
		}
	}
}
