package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/heavy"
)

const (
	batchKeys      = 4096
	batchNameBytes = 256 << 10
	namesRoom      = batchNameBytes + batchNameBytes/4
	formBits       = 13 // room for twice as many forms as a batch can have
)

// A batch is a run of keys that owns their names, so that it can outlive the
// Scanner's next step. Keys with the same figures share a kind, which lets most
// sums be made once for them all.
type batch struct {
	count  int
	rows   [batchKeys]row
	names  []byte                // of all the keys, end to end
	bounds [batchKeys + 1]uint32 // name i is names[bounds[i]:bounds[i+1]]

	kindCount int
	kinds     *[batchKeys]kind
	byForm    [1 << formBits]uint16 // of short keys, by open addressing: 1 + the position in kinds, or 0
	extras    []Extra
	expires   [batchKeys]bool // of each kind, where it is quicker to reach
	marked    [batchKeys]bool // of each kind, by [batch.mark]

	hits   *[256]int32 // for each LFU counter
	worker int         // the one that it belongs to

	// Set by [batch.survey], ahead of the lanes.
	live   []uint16 // the keys with a deadline that is not known to have passed
	hasUse bool     // some key has an idle time or an LFU counter

	// Set by the familyCollector, and used by the prefixCollector too.
	stencils [batchKeys]uint16           // of each key, or 0
	unknown  []uint16                    // the keys with none; until then, those of the last batch
	literal  [pattern.MostStencils]uint8 // how long a start all names of each stencil share
	shaped   bool                        // shapeEarly has left the shapes of all names in the room's text and spare

	room batchRoom
}

// batchRoom is for each lane to work in, and the next to overwrite. Room of a
// lane's own would have to move from core to core.
type batchRoom struct {
	live, unknown, picked [batchKeys]uint16
	items, spare          [batchKeys]heavy.Item
	placed                [batchKeys]placed
	places                [256]familyPlace
	groups                [pattern.MostStencils]prefixGroup
	text                  []byte
	keys                  []Key
}

// A row holds what sets a key apart from others of its kind.
type row struct {
	lead      lead
	memory    int64
	expiresMs int64
	idle      int32
	freq      int16
	kind      uint16
}

// A kind is some keys that differ only in their rows and the bytes of their names.
type kind struct {
	Key
	keys, expired int64
	form          uint64 // of short keys, with their database; or 0
}

func (b *batch) kindOf(r *row) *kind { return &b.kinds[r.kind%batchKeys] }
func (b *batch) hitsOf(r *row) int32 { return b.hits[uint8(max(r.freq, 0))] }
func (b *batch) allKinds() []kind    { return b.kinds[:b.kindCount] }
func (b *batch) isHuge() bool        { return len(b.names) > 2*batchNameBytes }

func (b *batch) name(i uint16) []byte {
	return b.names[b.bounds[i%batchKeys]:b.bounds[i%batchKeys+1]]
}

// key returns a key, which is valid until the next call.
func (b *batch) key(i uint16) *Key {
	k := &b.kindOf(&b.rows[i%batchKeys]).Key
	b.complete(k, i)
	return k
}

// complete makes key i of a key of its kind.
func (b *batch) complete(k *Key, i uint16) {
	r := &b.rows[i%batchKeys]
	k.Name, k.ExpiresMs, k.Idle, k.Freq, k.Hits = b.name(i), r.expiresMs, r.idle, r.freq, b.hitsOf(r)
}

// listKeys sets the room's keys.
func (b *batch) listKeys() {
	keys := slices.Grow(b.room.keys[:0], b.count)[:b.count]
	for i := range keys {
		k, r := &keys[i], &b.rows[i]
		*k = b.kindOf(r).Key
		b.complete(k, uint16(i))
	}
	b.room.keys = keys
}

// survey sets live and hasUse, and counts the expired keys of each kind.
func (b *batch) survey(now Time) {
	list, count, absent := &b.room.live, uint(0), int32(Absent)
	for i := range b.rows[:b.count] {
		// Whether a key expires is too random to branch on.
		r := &b.rows[i]
		list[count%batchKeys] = uint16(i)
		count += uint(oneIf(b.expires[r.kind%batchKeys]))
		absent &= r.idle & int32(r.freq)
	}
	b.live, b.hasUse = list[:count], absent != Absent
	if now == 0 {
		return
	}
	count = 0
	for _, i := range b.live {
		if r := &b.rows[i%batchKeys]; r.expiresMs <= 1000*int64(now) {
			b.kindOf(r).expired++
		} else {
			list[count%batchKeys] = i
			count++
		}
	}
	b.live = list[:count]
}

// pick lists the keys of the kinds that are wanted.
func (b *batch) pick(wanted func(*Key) bool) []uint16 {
	if !b.mark(wanted) {
		return nil
	}
	list, count := &b.room.picked, uint(0)
	for i := range b.rows[:b.count] {
		list[count%batchKeys] = uint16(i)
		count += uint(oneIf(b.marked[b.rows[i].kind%batchKeys]))
	}
	return list[:count]
}

func everyKey(*Key) bool { return true }

// mark sets marked for the kinds that are wanted, and reports whether any is.
func (b *batch) mark(wanted func(*Key) bool) (some bool) {
	for i := range b.allKinds() {
		b.marked[i] = wanted(&b.kinds[i].Key)
		some = some || b.marked[i]
	}
	return some
}
