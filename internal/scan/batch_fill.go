package scan

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/hurdle"
	"github.com/rdblens/rdblens/internal/short"
	"github.com/rdblens/rdblens/parser"
)

// Reset empties the batch, for keys of the Scanner's.
func (b *Batch) Reset(s *Scanner) {
	if b.Names == nil || b.isHuge() {
		b.release()
		b.Kinds, b.Names = new([BatchKeys]Kind), make([]byte, 0, namesRoom)
	}
	b.Count, b.kindCount, b.Names, b.extras, b.hits = 0, 0, b.Names[:0], b.extras[:0], &s.hits
	clear(b.byForm[:])
}

func (b *Batch) release() { b.Kinds, b.Names, b.Room.keys, b.Room.Text = nil, nil, nil, nil }

// fill adds keys until there are that many, or their names fill the batch.
func (b *Batch) fill(s *Scanner, count int) error {
	if s.stopped.Load() {
		return ErrStopped
	}
	for b.Count < count && len(b.Names) < batchNameBytes {
		// Short keys never fill up the names, so where a batch ends does not depend on how its keys came.
		if keys, text := s.nextShort(min(count-b.Count, (batchNameBytes-len(b.Names))/short.Size)); len(keys) > 0 {
			b.addShort(s, keys, text)
			continue
		}
		if err := s.Next(b.NextKey()); err != nil {
			return err
		}
		b.AddNext()
	}
	return nil
}

func (b *Batch) addShort(s *Scanner, keys []parser.ShortKey, text []byte) {
	b.addShortNames(keys, text)
	for rows, db := b.Rows[b.Count:], uint64(s.entry.DB)<<32; ; {
		done, free := b.findKinds(rows, keys, db)
		b.Count += done
		if keys, rows = keys[done:], rows[done:]; len(keys) == 0 {
			return
		}
		s.expand(&keys[0], b.NextKey())
		b.addKind(db | uint64(keys[0].Form))
		*free = uint16(b.kindCount)
	}
}

func (b *Batch) addShortNames(keys []parser.ShortKey, text []byte) {
	rows, bounds := b.Rows[b.Count:][:len(keys)], b.Bounds[b.Count+1:][:len(keys)]
	names, end := (*[namesRoom]byte)(b.Names[:namesRoom]), uint32(len(b.Names))
	text = slices.Clip(text)
	for i := range keys {
		from, to := uint(keys[i].NameAt), uint(end)%batchNameBytes
		short.Copy((*[short.Size]byte)(names[to:to+short.Size]), (*[short.Size]byte)(text[from:from+short.Size]))
		end += uint32(keys[i].Form.NameLen())
		bounds[i] = end
	}
	b.Names = b.Names[:end]
	for i := range keys {
		k, r, from := &keys[i], &rows[i], uint(keys[i].NameAt)
		r.Lead, r.ExpiresMs, r.Idle, r.Freq = hurdle.LeadOf((*[short.Size]byte)(text[from:from+short.Size]), k.Form.NameLen()), k.ExpiresMs, k.Idle, k.Freq
	}
}

// findKinds completes the rows of the keys up to the first of a new kind, and returns where that belongs in byForm.
func (b *Batch) findKinds(rows []row, keys []parser.ShortKey, db uint64) (done int, free *uint16) {
	kinds, rows := b.Kinds, rows[:len(keys)]
	for i := range keys {
		form := db | uint64(keys[i].Form)
		for at := form * 0x9e3779b97f4a7c15 >> (64 - formBits); ; at++ {
			number := &b.byForm[at%(1<<formBits)]
			if *number == 0 {
				return i, number
			}
			if kind := &kinds[(*number-1)%BatchKeys]; kind.form == form {
				kind.Keys++
				rows[i].Kind, rows[i].Memory = *number-1, kind.Memory
				break
			}
		}
	}
	return len(keys), nil
}

// NextKey returns where to put a key for addNext.
func (b *Batch) NextKey() *summary.Key { return &b.Kinds[b.kindCount].Key }

func (b *Batch) addKind(form uint64) *Kind {
	k := &b.Kinds[b.kindCount]
	k.Keys, k.Expired, k.form = 0, 0, form
	b.expires[b.kindCount] = k.HasExpiry
	b.kindCount++
	return k
}

func (b *Batch) AddNext() {
	k := b.addKind(0)
	k.Keys = 1
	// There is room for a short name as long as the batch is not full.
	start, size := len(b.Names), len(k.Name)
	var from *[short.Size]byte
	if size <= short.Size && cap(k.Name) >= short.Size {
		from = (*[short.Size]byte)(k.Name[:short.Size])
		short.Copy((*[short.Size]byte)(b.Names[start:start+short.Size]), from)
		b.Names = b.Names[:start+size]
	} else {
		b.Names = slices.Grow(append(b.Names, k.Name...), short.Size) // lanes read past a name's end
		from = (*[short.Size]byte)(b.Names[start : start+short.Size])
	}
	r := &b.Rows[b.Count]
	r.Lead = hurdle.LeadOf(from, size)
	r.Memory, r.ExpiresMs, r.Idle, r.Freq, r.Kind = k.Memory, k.ExpiresMs, k.Idle, k.Freq, uint16(b.kindCount-1)
	b.Count++
	b.Bounds[b.Count], k.Name = uint32(start+size), b.Names[start:]
	if k.Extra != nil {
		b.extras = append(b.extras, *k.Extra)
		k.Extra = &b.extras[len(b.extras)-1]
	}
}
