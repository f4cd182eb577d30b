package heavy

// An Item is a weight under a name, which is a part of some text.
type Item struct {
	Hash       uint64
	Weight     int64
	Start, End uint32
	Ref        int // the caller's
}

// AddAll is [Table.AddHashed] for many items, and much faster. It leaves their rows' values alone.
func (t *Table[V]) AddAll(text []byte, items []Item) {
	for _, i := range t.Sift(items) {
		item := &items[i]
		// The common case: a short name whose row is the first place to look.
		size := uint(item.End - item.Start)
		if at := t.index[t.home(item.Hash)]; at != 0 && size <= Slack && uint(item.Start)+Slack <= uint(cap(text)) {
			row := &t.rows[at-1]
			a, b, keep := pad(t.names, row.start), pad(text, item.Start), &masks[size]
			if uint(row.end-row.start) == size && differ(a, b, keep, 0)|differ(a, b, keep, 1)|differ(a, b, keep, 2)|differ(a, b, keep, 3) == 0 {
				row.Weight += item.Weight
				row.Count++
				continue
			}
		}
		t.AddHashed(item.Hash, text[item.Start:item.End], item.Weight)
	}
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
	// Loads alone run far ahead of each other, and leave the cells in cache for the loop below.
	var touched int64
	for i := range items {
		touched |= *cellOf(cells, items[i].Hash)
	}
	t.touched = touched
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
