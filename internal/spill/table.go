package spill

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
)

const (
	rowBytes     = 32
	pageRows     = 128
	rowsInMemory = 512 * pageRows
)

// A Row is a record of a [Table]. Its first two numbers are its key.
type Row [4]uint64

// compare orders rows by key.
func compare(a, b Row) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }

// A Table is a list of rows, of which only the last few megabytes are in
// memory. The zero value is empty.
type Table struct {
	File
	firsts  []Row // of each page in the file
	tail    []Row
	found   page // the last that Find read
	encoded []byte
}

type page struct {
	number int
	rows   []Row
	raw    [pageRows * rowBytes]byte
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.firsts)*pageRows + len(t.tail) }

// Reset empties the table.
func (t *Table) Reset() {
	t.size, t.firsts, t.tail, t.found.rows = 0, t.firsts[:0], t.tail[:0], t.found.rows[:0]
}

// Add appends a row.
func (t *Table) Add(row Row) {
	if len(t.tail) == rowsInMemory {
		t.writeTail()
	}
	t.tail = append(t.tail, row)
}

// Last returns the last row, which may be changed, or nil.
func (t *Table) Last() *Row {
	if len(t.tail) == 0 {
		return nil
	}
	return &t.tail[len(t.tail)-1]
}

func (t *Table) writeTail() {
	for rows := range slices.Chunk(t.tail, pageRows) {
		t.firsts, t.encoded = append(t.firsts, rows[0]), t.encoded[:0]
		for _, row := range rows {
			for _, number := range row {
				t.encoded = binary.LittleEndian.AppendUint64(t.encoded, number)
			}
		}
		t.Append(t.encoded)
	}
	t.tail = t.tail[:0]
}

// from returns the rows from the start of a page on, as far as they are at hand.
func (t *Table) from(number int, cache *page) []Row {
	if number >= len(t.firsts) {
		return t.tail[(number-len(t.firsts))*pageRows:]
	}
	if len(cache.rows) == 0 || cache.number != number {
		raw := cache.raw[:]
		_, _ = t.ReadAt(raw, int64(number)*pageRows*rowBytes) // its error sticks
		cache.number, cache.rows = number, slices.Grow(cache.rows[:0], pageRows)[:pageRows]
		for i := range pageRows * len(Row{}) {
			cache.rows[i/4][i%4] = binary.LittleEndian.Uint64(raw[8*i:])
		}
	}
	return cache.rows
}

// Find returns the row with the given key, in a table whose keys ascend.
func (t *Table) Find(key Row) (Row, bool) {
	rows := t.tail
	if len(t.firsts) > 0 && compare(key, rows[0]) < 0 {
		after := sort.Search(len(t.firsts), func(i int) bool { return compare(key, t.firsts[i]) < 0 })
		rows = t.from(max(after-1, 0), &t.found)
	}
	if i, found := slices.BinarySearchFunc(rows, key, compare); found {
		return rows[i], true
	}
	return Row{}, false
}

// A Span is the rows of a table from index Start up to End.
type Span struct{ Start, End int }

// A Cursor steps through a span.
type Cursor struct {
	Row   Row // the current one, unless Done
	Done  bool
	table *Table
	left  Span
	cache page
}

// Scan returns a cursor on the first row of span. Several may run at once.
func (t *Table) Scan(span Span) *Cursor {
	c := &Cursor{table: t, left: span}
	c.Advance()
	return c
}

// Advance moves to the next row.
func (c *Cursor) Advance() {
	if c.Done = c.left.Start >= c.left.End; !c.Done {
		c.Row = c.table.from(c.left.Start/pageRows, &c.cache)[c.left.Start%pageRows]
		c.left.Start++
	}
}
