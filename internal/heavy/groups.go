package heavy

import "slices"

// An Item is Count things with a total Weight, under a name that is a part of some text.
type Item struct {
	Hash          uint64
	Weight, Count int64
	Start, End    uint32
}

// Groups sums the items of a batch by name, which leaves a [Table] one step for
// each distinct name. The zero value is ready for use.
type Groups struct {
	Items []Item   // one for each name, in the order of their first items
	Of    []uint32 // for each item that was summed, its position in Items

	index Index
}

// Sum replaces the groups with those of items, and sets the Hash of each item.
func (g *Groups) Sum(text []byte, items []Item) {
	hashAll(text, items)
	g.index.Reset(len(items))
	of, slots := slices.Grow(g.Of[:0], len(items))[:len(items)], g.index.slots
	firsts, count := slices.Grow(g.Items[:0], len(items)+1)[:len(items)+1], uint32(0)
	for i := range items {
		// Whether a name is new is too random to branch on: each is written as the next group, and may stay.
		item := &items[i]
		firsts[count].Hash, firsts[count].Start, firsts[count].End = item.Hash, item.Start, item.End
		for at := home(item.Hash, len(slots)); ; at = (at + 1) & (len(slots) - 1) {
			isNew := (slots[at] - 1) >> 31
			number := slots[at] - 1 + (count+1)&-isNew
			if firsts[number].Hash == item.Hash {
				slots[at], of[i], count = number+1, number, count+isNew
				break
			}
		}
	}
	g.Items, g.Of = firsts[:count], of
	for i := range g.Items {
		firsts[i].Weight, firsts[i].Count = 0, 0
	}
	for i, number := range of {
		firsts[number].Weight += items[i].Weight
		firsts[number].Count += items[i].Count
	}
}
