package heavy

import "slices"

// An Item is a weight under a name, which is a part of some text.
type Item struct {
	Hash       uint64
	Weight     int64
	Start, End uint32
	Ref        int // the caller's
}

// A recent is a row with a name of at most two words, and what it has gained in this call of AddAll.
type recent struct {
	low, high     uint64
	size          uint32 // 1 + that of the name, or 0 if unused
	row           uint32
	weight, count int64
}

const (
	recentBits = 7
	recentSize = 16
)

func recentPlace(low, high uint64) uint64 {
	return (low + high>>1) * 0x9e3779b97f4a7c15 >> (64 - recentBits)
}

// AddAll is [Table.Add] for many items, and much faster. It leaves their rows' values alone.
// It overwrites spare, which must be as long as items, and may be the same.
func (t *Table[V]) AddAll(text []byte, items, spare []Item) {
	if cap(text)-len(text) < Slack {
		text = append(slices.Clip(text), make([]byte, Slack)...)
	}
	items = addRecent(&t.recent, spare, text[:cap(text)], items)
	for i := range t.recent {
		if r := &t.recent[i]; r.count > 0 {
			t.rows[r.row].Weight += r.weight
			t.rows[r.row].Count += r.count
			r.weight, r.count = 0, 0
		}
	}
	HashAll(text, items)
	for _, i := range t.Sift(items) {
		item := &items[i]
		if row, size := t.add(item.Hash, text[item.Start:item.End], item.Weight), item.End-item.Start; row >= 0 && size <= recentSize {
			low, high := twoWords(text, item.Start, size)
			t.recent[recentPlace(low, high)] = recent{low: low, high: high, size: size + 1, row: uint32(row)}
		}
	}
}

func twoWords(text []byte, start, size uint32) (low, high uint64) {
	name, keep := (*padded)(text[start:uint(start)+Slack]), &masks[size%Slack] // a longer name differs in size anyway
	return word(name, 0) & keep[0], word(name, 1) & keep[1]
}

// addRecentPortable adds the items that have recent rows, without a branch, and returns the others in rest.
func addRecentPortable(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) []Item {
	kept := 0
	for i := range items {
		start, end, weight := items[i].Start, items[i].End, items[i].Weight
		low, high := twoWords(text, start, end-start)
		r := &recents[recentPlace(low, high)]
		differs := (low ^ r.low) | (high ^ r.high) | uint64((end-start+1)^r.size)
		missed := int64(differs|-differs) >> 63
		r.weight += weight &^ missed
		r.count += 1 + missed
		next := &rest[kept]
		next.Start, next.End, next.Weight = start, end, weight
		kept -= int(missed)
	}
	return rest[:kept]
}

// Sift adds the items that are too light for a row, and returns the positions
// of the others, for the caller to pass to [Table.AddHashed]. On a flood of
// unique names it is much faster than that alone, since its cache misses overlap.
func (t *Table[V]) Sift(items []Item) []int32 {
	for len(t.positions) < len(items) {
		t.positions, t.rest = append(t.positions, int32(len(t.positions))), append(t.rest, 0)
	}
	if t.cells == nil {
		return t.positions[:len(items)]
	}
	rest, cells, kept, bar, sifted := t.rest, t.cells, 0, t.bar, t.sifted
	// Alone, these run far ahead of each other, and fetch the cells for the loop below, from another core if need be.
	for i, zero := 0, t.zero; i < len(items); i++ {
		*cellOf(cells, items[i].Hash) |= zero
	}
	for i := range items {
		// The cell of a name that has a row is kept over the bar.
		cell, weight := cellOf(cells, items[i].Hash), items[i].Weight
		over := (bar - *cell - weight) >> 63
		*cell += weight &^ over
		sifted += weight &^ over
		rest[kept] = int32(i)
		kept -= int(over)
	}
	t.sifted = sifted
	t.raiseBar()
	return rest[:kept]
}
