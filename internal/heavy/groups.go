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

	slots []uint32 // open addressing: 1 + a position in Items, or 0
}

// Sum replaces the groups with those of items, and sets the Hash of each item.
func (g *Groups) Sum(text []byte, items []Item) {
	g.Find(text, items)
	for i, number := range g.Of {
		g.Items[number].Weight += items[i].Weight
		g.Items[number].Count += items[i].Count
	}
}

// Find is [Groups.Sum] for a caller that adds the weights and counts itself.
func (g *Groups) Find(text []byte, items []Item) {
	HashAll(text, items)
	g.FindHashed(items)
}

// FindHashed is [Groups.Find] for items that have their Hash.
func (g *Groups) FindHashed(items []Item) {
	g.slots = emptySlots(g.slots, len(items))
	groups, of, slots := slices.Grow(g.Items[:0], len(items)), slices.Grow(g.Of[:0], len(items))[:len(items)], g.slots
	for i := range items {
		item := &items[i]
		for at := home(item.Hash, len(slots)); ; at = (at + 1) & (len(slots) - 1) {
			if number := slots[at] - 1; uint(number) >= uint(len(groups)) {
				of[i], slots[at], groups = uint32(len(groups)), uint32(len(groups)+1), groups[:len(groups)+1]
				group := &groups[len(groups)-1]
				group.Hash, group.Weight, group.Count, group.Start, group.End = item.Hash, 0, 0, item.Start, item.End
				break
			} else if groups[number].Hash == item.Hash {
				of[i] = number
				break
			}
		}
	}
	g.Items, g.Of = groups, of
}
