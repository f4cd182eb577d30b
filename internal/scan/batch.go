package scan

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/records"
)

// BatchKeys is the most keys in a [Batch].
const BatchKeys = records.MaxKeys

// ManyKeys is how many make it worth bringing a small table into the cache whole.
const ManyKeys = BatchKeys / 4

// A Batch is consecutive keys of one database, less those that the filter left
// out. Where batches end depends on the dump alone. Collectors must not change one.
type Batch struct {
	Keys []summary.Key
	nameList
	// Sizer has sized the keys, and holds what their module values share.
	Sizer *memory.Sizer

	worker      *worker
	slotFinder  slotFinder
	expiring    []uint16
	hasExpiring bool // that list has been made
	ownNames    nameList
	whole       *Batch // that it was selected from, or nil
	places      []int  // of its keys there
}

// Reset empties the batch.
func (b *Batch) Reset() {
	if cap(b.ownNames.Names) > hugeName {
		clear(b.Keys)
	}
	b.ownNames.reset()
	b.Keys, b.nameList, b.slotFinder.slots, b.hasExpiring = b.Keys[:0], b.ownNames, b.slotFinder.slots[:0], false
}

// Append adds a key with a copy of its name.
func (b *Batch) Append(k *summary.Key) {
	b.Keys = append(b.Keys, *k)
	b.Keys[len(b.Keys)-1].Name = b.ownNames.add(k.Name)
	b.nameList = b.ownNames
}

// Select makes b the keys of another batch that are to be kept. It is valid as long as that is.
func (b *Batch) Select(whole *Batch, keep func(*summary.Key) bool) {
	b.Reset()
	b.whole, b.places = whole, b.places[:0]
	for i := range whole.Keys {
		if k := &whole.Keys[i]; keep(k) {
			b.Append(k)
			b.places = append(b.places, i)
		}
	}
}

// Expiring returns the positions of the keys that have a deadline. They are too mixed up with the others to branch on.
func (b *Batch) Expiring() []uint16 {
	if !b.hasExpiring {
		keys, list, count := b.Keys, lists.Resized(b.expiring, len(b.Keys)), 0
		for i := range keys {
			list[count] = uint16(i)
			count += arith.OneIf(keys[i].HasExpiry)
		}
		b.expiring, b.hasExpiring = list[:count], true
	}
	return b.expiring
}

// Slots returns the cluster slot of each key, and the tags of the keys that have one.
func (b *Batch) Slots() ([]uint16, []Tag) {
	if len(b.slotFinder.slots) != len(b.Keys) {
		b.slotFinder.find(&b.nameList)
	}
	return b.slotFinder.slots, b.slotFinder.tags
}
