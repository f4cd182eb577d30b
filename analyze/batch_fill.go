package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/internal/short"
	"github.com/rdblens/rdblens/parser"
)

// reset empties the batch, for keys of the Scanner's.
func (b *batch) reset(s *Scanner) {
	if b.names == nil || b.isHuge() {
		b.release()
		b.kinds, b.names = new([batchKeys]kind), make([]byte, 0, namesRoom)
	}
	b.count, b.kindCount, b.names, b.extras, b.hits = 0, 0, b.names[:0], b.extras[:0], &s.hits
	clear(b.byForm[:])
}

func (b *batch) release() { b.kinds, b.names, b.room.keys, b.room.text = nil, nil, nil, nil }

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
