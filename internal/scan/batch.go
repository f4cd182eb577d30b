package scan

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/hurdle"
)

const (
	BatchKeys      = 4096
	batchNameBytes = 256 << 10
	namesRoom      = batchNameBytes + batchNameBytes/4
	formBits       = 13 // room for twice as many forms as a batch can have
)

// A Batch is a run of keys that owns their names, so that it can outlive the
// Scanner's next step. Keys with the same figures share a kind, which lets most
// sums be made once for them all.
type Batch struct {
	Count  int
	Rows   [BatchKeys]row
	Names  []byte                // of all the keys, end to end
	Bounds [BatchKeys + 1]uint32 // name i is names[bounds[i]:bounds[i+1]]

	kindCount int
	Kinds     *[BatchKeys]Kind
	byForm    [1 << formBits]uint16 // of short keys, by open addressing: 1 + the position in kinds, or 0
	extras    []summary.Extra
	expires   [BatchKeys]bool // of each kind, where it is quicker to reach
	Marked    [BatchKeys]bool // of each kind, by [batch.mark]

	hits   *[256]int32 // for each LFU counter
	Worker int         // the one that it belongs to

	// Set by [batch.survey], ahead of the lanes.
	Live   []uint16 // the keys with a deadline that is not known to have passed
	HasUse bool     // some key has an idle time or an LFU counter

	// Set by the familyCollector, and used by the prefixCollector too.
	Stencils [BatchKeys]uint16           // of each key, or 0
	Unknown  []uint16                    // the keys with none; until then, those of the last batch
	Literal  [pattern.MostStencils]uint8 // how long a start all names of each stencil share
	Shaped   bool                        // shapeEarly has left the shapes of all names in the room's text and spare

	Room batchRoom
}

// batchRoom is for each lane to work in, and the next to overwrite. Room of a
// lane's own would have to move from core to core.
type batchRoom struct {
	live, Unknown, Picked [BatchKeys]uint16
	Items, Spare          [BatchKeys]heavy.Item
	Placed                [BatchKeys]Placed
	Places                [256]FamilyPlace
	Groups                [pattern.MostStencils]PrefixGroup
	Text                  []byte
	keys                  []summary.Key
}

// A row holds what sets a key apart from others of its kind.
type row struct {
	Lead      hurdle.Lead
	Memory    int64
	ExpiresMs int64
	Idle      int32
	Freq      int16
	Kind      uint16
}

// A Kind is some keys that differ only in their rows and the bytes of their names.
type Kind struct {
	summary.Key
	Keys, Expired int64
	form          uint64 // of short keys, with their database; or 0
}

func (b *Batch) KindOf(r *row) *Kind { return &b.Kinds[r.Kind%BatchKeys] }

func (b *Batch) HitsOf(r *row) int32 { return b.hits[uint8(max(r.Freq, 0))] }

func (b *Batch) AllKinds() []Kind { return b.Kinds[:b.kindCount] }

func (b *Batch) isHuge() bool { return len(b.Names) > 2*batchNameBytes }

func (b *Batch) Name(i uint16) []byte {
	return b.Names[b.Bounds[i%BatchKeys]:b.Bounds[i%BatchKeys+1]]
}

// Key returns a key, which is valid until the next call.
func (b *Batch) Key(i uint16) *summary.Key {
	k := &b.KindOf(&b.Rows[i%BatchKeys]).Key
	b.complete(k, i)
	return k
}

// complete makes key i of a key of its kind.
func (b *Batch) complete(k *summary.Key, i uint16) {
	r := &b.Rows[i%BatchKeys]
	k.Name, k.ExpiresMs, k.Idle, k.Freq, k.Hits = b.Name(i), r.ExpiresMs, r.Idle, r.Freq, b.HitsOf(r)
}

// listKeys sets the room's keys.
func (b *Batch) listKeys() {
	keys := slices.Grow(b.Room.keys[:0], b.Count)[:b.Count]
	for i := range keys {
		k, r := &keys[i], &b.Rows[i]
		*k = b.KindOf(r).Key
		b.complete(k, uint16(i))
	}
	b.Room.keys = keys
}

// Survey sets live and hasUse, and counts the expired keys of each kind.
func (b *Batch) Survey(now summary.Time) {
	list, count, absent := &b.Room.live, uint(0), int32(summary.Absent)
	for i := range b.Rows[:b.Count] {
		// Whether a key expires is too random to branch on.
		r := &b.Rows[i]
		list[count%BatchKeys] = uint16(i)
		count += uint(arith.OneIf(b.expires[r.Kind%BatchKeys]))
		absent &= r.Idle & int32(r.Freq)
	}
	b.Live, b.HasUse = list[:count], absent != summary.Absent
	if now == 0 {
		return
	}
	count = 0
	for _, i := range b.Live {
		if r := &b.Rows[i%BatchKeys]; r.ExpiresMs <= 1000*int64(now) {
			b.KindOf(r).Expired++
		} else {
			list[count%BatchKeys] = i
			count++
		}
	}
	b.Live = list[:count]
}

// Pick lists the keys of the kinds that are wanted.
func (b *Batch) Pick(wanted func(*summary.Key) bool) []uint16 {
	if !b.Mark(wanted) {
		return nil
	}
	list, count := &b.Room.Picked, uint(0)
	for i := range b.Rows[:b.Count] {
		list[count%BatchKeys] = uint16(i)
		count += uint(arith.OneIf(b.Marked[b.Rows[i].Kind%BatchKeys]))
	}
	return list[:count]
}

func EveryKey(*summary.Key) bool { return true }

// Mark sets marked for the kinds that are wanted, and reports whether any is.
func (b *Batch) Mark(wanted func(*summary.Key) bool) (some bool) {
	for i := range b.AllKinds() {
		b.Marked[i] = wanted(&b.Kinds[i].Key)
		some = some || b.Marked[i]
	}
	return some
}

type FamilyPlace = pattern.Place[summary.FamilyStats]

// A Placed is the position of a key in its batch, and that of its place in some list.
type Placed struct{ Key, Place uint16 }

// A PrefixGroup is the keys of one stencil. They have their separators in the same places.
type PrefixGroup struct {
	summary.Tally
	Example uint16
	End     uint8 // of its latest prefix
	OwnEnd  uint8 // the same if its keys do not share that, or else 0
}
