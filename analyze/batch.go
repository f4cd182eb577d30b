package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/short"
	"github.com/rdblens/rdblens/parser"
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

	expires [batchKeys]bool // of each kind, where it is quicker to reach
	marked  [batchKeys]bool // of each kind, by [batch.mark]
	live    []uint16        // the keys with a deadline that is not known to have passed
	hasUse  bool            // some key has an idle time or an LFU counter
	hits    *[256]int32
	worker  int // the one that it belongs to

	// The first lane leaves these for the others: each key's stencil, and the keys with none.
	stencils [batchKeys]uint16
	unknown  []uint16
	literal  [pattern.MostStencils]uint8 // how long a start all names of each stencil share

	room batchRoom
}

// batchRoom is for each lane to work in. Room of a lane's own would have to move from core to core.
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
func (b *batch) allKinds() []kind    { return b.kinds[:b.kindCount] }
func (b *batch) isHuge() bool        { return len(b.names) > 2*batchNameBytes }

func (b *batch) name(i uint16) []byte {
	return b.names[b.bounds[i%batchKeys]:b.bounds[i%batchKeys+1]]
}

// key returns a key, which is valid until the next call.
func (b *batch) key(i uint16) *Key {
	r := &b.rows[i%batchKeys]
	k := &b.kindOf(r).Key
	k.Name, k.ExpiresMs, k.Idle, k.Freq, k.Hits = b.name(i), r.expiresMs, r.idle, r.freq, b.hits[uint8(max(r.freq, 0))]
	return k
}

func (b *batch) allKeys() []Key {
	keys := slices.Grow(b.room.keys[:0], b.count)[:b.count]
	for i := range keys {
		keys[i] = *b.key(uint16(i))
	}
	b.room.keys = keys
	return keys
}

// reset empties the batch, for keys of the Scanner's.
func (b *batch) reset(s *Scanner) {
	if b.names == nil || b.isHuge() {
		b.kinds, b.names, b.room.keys = new([batchKeys]kind), make([]byte, 0, namesRoom), nil
	}
	b.count, b.kindCount, b.names, b.extras, b.hits = 0, 0, b.names[:0], b.extras[:0], &s.hits
	clear(b.byForm[:])
}

func (b *batch) release() { b.kinds, b.names, b.room.keys = nil, nil, nil }

// fill adds keys until there are that many, or their names fill the batch.
func (b *batch) fill(s *Scanner, count int) error {
	if s.stopped.Load() {
		return ErrStopped
	}
	for b.count < count && len(b.names) < batchNameBytes {
		// Short keys never fill up the names, so where a batch ends does not depend on how its keys came.
		if keys, text := s.nextShort(min(count-b.count, (batchNameBytes-len(b.names))/short.Size)); len(keys) > 0 {
			b.addShort(s, keys, text)
			continue
		}
		if err := s.Next(b.nextKey()); err != nil {
			return err
		}
		b.addNext()
	}
	return nil
}

func (b *batch) addShort(s *Scanner, keys []parser.ShortKey, text []byte) {
	b.addShortNames(keys, text)
	for rows, db := b.rows[b.count:], uint64(s.entry.DB)<<32; ; {
		done, free := b.findKinds(rows, keys, db)
		b.count += done
		if keys, rows = keys[done:], rows[done:]; len(keys) == 0 {
			return
		}
		s.expand(&keys[0], b.nextKey())
		b.addKind(db | uint64(keys[0].Form))
		*free = uint16(b.kindCount)
	}
}

func (b *batch) addShortNames(keys []parser.ShortKey, text []byte) {
	rows, bounds := b.rows[b.count:][:len(keys)], b.bounds[b.count+1:][:len(keys)]
	names, end := (*[namesRoom]byte)(b.names[:namesRoom]), uint32(len(b.names))
	text = slices.Clip(text)
	for i := range keys {
		from, to := uint(keys[i].NameAt), uint(end)%batchNameBytes
		short.Copy((*[short.Size]byte)(names[to:to+short.Size]), (*[short.Size]byte)(text[from:from+short.Size]))
		end += uint32(keys[i].Form.NameLen())
		bounds[i] = end
	}
	b.names = b.names[:end]
	for i := range keys {
		k, r, from := &keys[i], &rows[i], uint(keys[i].NameAt)
		r.lead, r.expiresMs, r.idle, r.freq = leadOf((*[short.Size]byte)(text[from:from+short.Size]), k.Form.NameLen()), k.ExpiresMs, k.Idle, k.Freq
	}
}

// findKinds completes the rows of the keys up to the first of a new kind, and returns where that belongs in byForm.
func (b *batch) findKinds(rows []row, keys []parser.ShortKey, db uint64) (done int, free *uint16) {
	kinds, rows := b.kinds, rows[:len(keys)]
	for i := range keys {
		form := db | uint64(keys[i].Form)
		for at := form * 0x9e3779b97f4a7c15 >> (64 - formBits); ; at++ {
			number := &b.byForm[at%(1<<formBits)]
			if *number == 0 {
				return i, number
			}
			if kind := &kinds[(*number-1)%batchKeys]; kind.form == form {
				kind.keys++
				rows[i].kind, rows[i].memory = *number-1, kind.Memory
				break
			}
		}
	}
	return len(keys), nil
}

// nextKey returns where to put a key for addNext.
func (b *batch) nextKey() *Key { return &b.kinds[b.kindCount].Key }

func (b *batch) addKind(form uint64) *kind {
	k := &b.kinds[b.kindCount]
	k.keys, k.expired, k.form = 0, 0, form
	b.expires[b.kindCount] = k.HasExpiry
	b.kindCount++
	return k
}

func (b *batch) addNext() {
	k := b.addKind(0)
	k.keys = 1
	// There is room for a short name as long as the batch is not full.
	start, size := len(b.names), len(k.Name)
	var from *[short.Size]byte
	if size <= short.Size && cap(k.Name) >= short.Size {
		from = (*[short.Size]byte)(k.Name[:short.Size])
		short.Copy((*[short.Size]byte)(b.names[start:start+short.Size]), from)
		b.names = b.names[:start+size]
	} else {
		b.names = slices.Grow(append(b.names, k.Name...), short.Size) // lanes read past a name's end
		from = (*[short.Size]byte)(b.names[start : start+short.Size])
	}
	r := &b.rows[b.count]
	r.lead = leadOf(from, size)
	r.memory, r.expiresMs, r.idle, r.freq, r.kind = k.Memory, k.ExpiresMs, k.Idle, k.Freq, uint16(b.kindCount-1)
	b.count++
	b.bounds[b.count], k.Name = uint32(start+size), b.names[start:]
	if k.Extra != nil {
		b.extras = append(b.extras, *k.Extra)
		k.Extra = &b.extras[len(b.extras)-1]
	}
}

// sortDeadlines sets live and hasUse, and counts the expired keys of each kind.
func (b *batch) sortDeadlines(now Time) {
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

// mark sets marked for the kinds that are wanted, and reports whether any is.
func (b *batch) mark(wanted func(*Key) bool) (some bool) {
	for i := range b.allKinds() {
		b.marked[i] = wanted(&b.kinds[i].Key)
		some = some || b.marked[i]
	}
	return some
}
