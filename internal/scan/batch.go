package scan

import (
	"bytes"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/crc16"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/keyname"
)

// BatchKeys is the most keys in a [Batch].
const BatchKeys = records.MaxKeys

// ManyKeys is how many make it worth bringing a small table into the cache whole.
const ManyKeys = BatchKeys / 4

// A Batch is consecutive keys of one database, less those that the filter left
// out. Where batches end depends on the dump alone. Collectors must not change one.
type Batch struct {
	Keys []summary.Key
	// Names holds all the names end to end, and has capacity for 64 bytes more.
	// The name of key i is Names[Bounds[i]:Bounds[i+1]].
	Names  []byte
	Bounds []uint32
	// Sizer has sized the keys, and holds what their module values share.
	Sizer *memory.Sizer

	worker      *worker
	slots       []uint16
	tags        []Tag
	expiring    []uint16
	hasExpiring bool // that list has been made
	ownNames    []byte
	ownBounds   []uint32
	whole       *Batch // that it was selected from, or nil
	places      []int  // of its keys there
}

// Reset empties the batch.
func (b *Batch) Reset() {
	if cap(b.ownNames) > hugeName {
		b.ownNames = nil
		clear(b.Keys)
	}
	b.ownBounds, b.hasExpiring = append(b.ownBounds[:0], 0), false
	b.Keys, b.Names, b.Bounds, b.slots = b.Keys[:0], b.ownNames[:0], b.ownBounds, b.slots[:0]
}

// Append adds a key with a copy of its name.
func (b *Batch) Append(k *summary.Key) {
	start := len(b.Names)
	b.ownNames = append(slices.Grow(b.Names, len(k.Name)+records.Slack), k.Name...)
	b.ownBounds = append(b.Bounds, uint32(len(b.ownNames)))
	b.Keys, b.Names, b.Bounds = append(b.Keys, *k), b.ownNames, b.ownBounds
	b.Keys[len(b.Keys)-1].Name = b.Names[start:]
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

// A Tag is the hash tag of a key, Names[Start:End].
type Tag struct{ Key, Start, End uint32 }

// Slots returns the cluster slot of each key, and the tags of the keys that have one.
func (b *Batch) Slots() ([]uint16, []Tag) {
	if len(b.slots) == len(b.Keys) {
		return b.slots, b.tags
	}
	b.slots = slices.Grow(b.slots, len(b.Keys))[:len(b.Keys)]
	crc16.SumAll(b.slots, b.Names, b.Bounds)
	b.findTags()
	for _, tag := range b.tags {
		b.slots[tag.Key] = crc16.Sum(b.Names[tag.Start:tag.End])
	}
	for i := range b.slots {
		b.slots[i] %= keyname.Slots
	}
	return b.slots, b.tags
}

// findTags finds the hash tag of all the names at once.
func (b *Batch) findTags() {
	b.tags = b.tags[:0]
	for next := uint32(0); ; {
		brace := bytes.IndexByte(b.Names[b.Bounds[next]:], '{')
		if brace < 0 {
			return
		}
		start := b.Bounds[next] + uint32(brace) + 1
		for b.Bounds[next] < start {
			next++
		}
		if size := bytes.IndexByte(b.Names[start:b.Bounds[next]], '}'); size > 0 {
			b.tags = append(b.tags, Tag{next - 1, start, start + uint32(size)})
		}
	}
}
