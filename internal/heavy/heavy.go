// Package heavy sums weights by name in bounded memory, and keeps the heavy
// names whatever the order in which they come.
//
// A [Table] is exact until it first fills up. It then drops its light rows into
// a [Sketch], which decides from then on which names get one. So no name
// without a row weighs more than a stated bound, and each row knows how much
// weight it may have missed. Names are told apart by a hash of 64 bits.
package heavy

import (
	"iter"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
)

const nameBytesPerRow = 96

// A Row is what a [Table] knows of one name. Its true weight lies between
// Weight and Weight+Missed.
type Row[V any] struct {
	Value      V
	Weight     int64
	Count      int64 // how many things make up Weight
	Missed     int64
	start, end uint32
}

// A Table holds a value of type V for each heavy name. Equal sequences of
// calls give equal tables.
type Table[V any] struct {
	limit  int
	rows   []Row[V]
	names  []byte
	index  Index   // of rows
	sketch *Sketch // nil while the table is exact
	passed []int32 // what Sift returns
}

// New returns a table that is exact up to limit names, or fewer if they
// average over 96 bytes.
func New[V any](limit int) *Table[V] { return &Table[V]{limit: max(limit, 2)} }

// Add adds weight, which must be positive, to a name. It returns the name's
// value, valid until the next call, or nil if the name is too light to keep.
func (t *Table[V]) Add(name []byte, weight int64) *V {
	return t.AddHashed(Hash(name), name, weight)
}

// AddHashed is [Table.Add] for a caller that has a well-mixed hash of the name.
func (t *Table[V]) AddHashed(hash uint64, name []byte, weight int64) *V {
	if row := t.add(hash, name, weight, 1); row != nil {
		return &row.Value
	}
	return nil
}

// AddAll adds the items of some [Groups], whose names are parts of text.
// If update is set, it gets the value of each item that has a row.
func (t *Table[V]) AddAll(text []byte, items []Item, update func(item int, value *V)) {
	for _, i := range t.Sift(items) {
		item := &items[i]
		if row := t.add(item.Hash, text[item.Start:item.End], item.Weight, item.Count); update != nil && row != nil {
			update(int(i), &row.Value)
		}
	}
}

// Sift adds the items that are too light for a row, and returns the positions
// of the others, for the caller to add. On a flood of unique names it is much
// faster than adding each, since it has no branch to mispredict.
func (t *Table[V]) Sift(items []Item) []int32 {
	t.passed = slices.Grow(t.passed[:0], len(items))[:len(items)]
	if t.sketch == nil {
		for i := range t.passed {
			t.passed[i] = int32(i)
		}
		return t.passed
	}
	passed, cells, bound, taken := t.passed[:len(items)], t.sketch.cells, t.sketch.bound, int64(0)
	if len(items) > len(cells)/32 { // they touch so many of the cells that fetching all in order is quicker
		lists.PrefetchToWrite(cells)
	}
	for i := range items {
		cell, weight := cellOf(cells, items[i].Hash), items[i].Weight
		over := (bound - *cell - weight) >> 63
		*cell += weight &^ over
		taken += weight &^ over
		passed[i] = int32(-over)
	}
	t.sketch.took(taken)
	return lists.Marked(passed)
}

func (t *Table[V]) add(hash uint64, name []byte, weight, count int64) *Row[V] {
	if at := t.index.Find(hash); at >= 0 {
		row := &t.rows[at]
		row.Weight += weight
		row.Count += count
		return row
	}
	// One huge name does not cost the table its exactness.
	if room := t.limit * nameBytesPerRow; len(t.rows) >= t.limit || len(t.rows) > 1 && len(t.names)+len(name) > room && len(t.names) > room/2+len(name) {
		t.dropLightRows()
	}
	row := Row[V]{Weight: weight, Count: count}
	if t.sketch != nil {
		if t.sketch.Take(hash, weight) {
			return nil
		}
		row.Missed = t.sketch.Lost(hash)
	}
	if len(t.rows) == cap(t.rows) {
		// Long strides, since each buffer that is left behind costs page faults.
		const stride = 16
		rows, usualName := min(max(stride*len(t.rows), 128), t.limit), min(len(t.names)/max(len(t.rows), 1)+2, nameBytesPerRow)
		t.rows, t.names = append(make([]Row[V], 0, rows), t.rows...), slices.Grow(t.names, usualName*(rows-len(t.rows)))
		t.index.grow(rows)
	}
	return t.put(hash, name, row)
}

func (t *Table[V]) put(hash uint64, name []byte, row Row[V]) *Row[V] {
	if t.sketch != nil {
		*cellOf(t.sketch.cells, hash) |= hasRow
	}
	row.start, row.end = uint32(len(t.names)), uint32(len(t.names)+len(name))
	t.names, t.rows = append(t.names, name...), append(t.rows, row)
	t.index.Add(hash)
	return &t.rows[len(t.rows)-1]
}

func (t *Table[V]) dropLightRows() {
	if t.sketch == nil {
		t.sketch = NewSketch(t.limit)
	}
	most := make([]int64, len(t.rows))
	for i := range t.rows {
		most[i] = t.rows[i].Weight + t.rows[i].Missed
	}
	slices.Sort(most)
	bound := max(t.sketch.bound, 2*most[(len(most)-1)/2])
	t.sketch.bound = bound
	for i := range t.sketch.cells {
		t.sketch.cells[i] &^= hasRow
	}
	rows, names, hashes := t.rows, t.names, t.index.hashes
	t.rows, t.names = rows[:0], names[:0]
	t.index.Reset(len(rows))
	for i, row := range rows {
		if row.Weight+row.Missed <= bound {
			t.sketch.TakeRow(hashes[i], row.Weight, row.Missed)
		} else {
			t.put(hashes[i], names[row.start:row.end], row)
		}
	}
}

// Bound returns the most that a name without a row can weigh, which is also
// the most that any row has missed. It is 0 while the table is exact.
func (t *Table[V]) Bound() int64 {
	if t.sketch == nil {
		return 0
	}
	return t.sketch.bound
}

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
