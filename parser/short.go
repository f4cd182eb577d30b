package parser

import (
	"encoding/binary"
	"math"

	"github.com/rdblens/rdblens/internal/short"
)

// A ShortKey is the commonest kind of key: a string whose name and value are
// each under 64 bytes and not compressed, and whose value is not empty.
// [Reader.Expand] gives its [Entry].
type ShortKey struct {
	ExpiresMs int64
	number    int64
	NameAt    uint32 // in the text that comes with it, which goes on for 64 bytes or more
	Form      ShortForm
	Idle      int32
	Freq      int16
}

// A ShortForm stands for all the lengths of a [ShortKey], whether it has a
// deadline, whether it has an idle time or an LFU counter, and whether its value
// is text, a negative integer or another.
type ShortForm uint32

// The parts of a ShortForm, from the lowest bit, which starts the name's length.
const (
	formDisk     = 8  // 8 bits
	formElements = 16 // 6 bits
	formIsInt    = 22
	formNegative = 23
	formHead     = 24 // 5 bits: the bytes ahead of the name
	formExpires  = 31
)

// NameLen returns the length of the name.
func (f ShortForm) NameLen() int { return int(f % short.Size) }

// HasExpiry reports whether the key has a deadline.
func (f ShortForm) HasExpiry() bool { return f>>formExpires != 0 }

func (k *ShortKey) start() int { return int(k.NameAt) - int(k.Form>>formHead%32) }
func (k *ShortKey) end() int   { return k.start() + int(uint8(k.Form>>formDisk)) }

// NextShort returns some of the next keys if they are short ones, no more than
// most, and the text that holds their names. Both are valid until the next key
// is asked for. It is several times as quick as [Reader.Next]. If it returns no
// keys, call that.
func (r *Reader) NextShort(most int) (keys []ShortKey, text []byte) {
	if r.valuePending || r.err != nil {
		return nil, nil
	}
	a := r.lookAhead()
	keys = a.keys[a.next : a.next+min(max(most, 0), a.whole-a.next)]
	if len(keys) > 0 {
		last := &keys[len(keys)-1]
		a.next += len(keys)
		r.file.pos, r.lastKey = last.end(), r.holdName(last)
		r.keysRead++
	}
	return keys, r.file.buf
}

// Expand sets e to the Entry of a key that [Reader.NextShort] has just returned.
func (r *Reader) Expand(k *ShortKey, e *Entry) {
	*e = Entry{}
	e.DB, e.Key, e.Largest, e.Disk = r.entry.DB, r.file.buf[k.NameAt:][:k.Form.NameLen()], Absent, int64(k.end()-k.start())
	e.ValueOffset = r.base + int64(k.NameAt) + int64(len(e.Key))
	r.expandHead(k, e)
	k.expandValue(e)
}

func (r *Reader) expandHead(k *ShortKey, e *Entry) {
	e.HasExpiry, e.ExpiresMs, e.Idle, e.Freq, e.Metadata = k.Form.HasExpiry(), k.ExpiresMs, int64(k.Idle), int(k.Freq), 0
	e.Offset = r.base + int64(k.start())
}

func (k *ShortKey) expandValue(e *Entry) {
	e.Elements, e.IsInt, e.Int = int64(k.Form>>formElements%64), k.Form>>formIsInt&1 != 0, k.number
}

// ahead holds the records that come next in the window, already decoded.
type ahead struct {
	keys [256]ShortKey
	// The keys from next to whole are short ones. Any more, up to count, is just the head of another key.
	next, whole, count int
}

func (r *Reader) lookAhead() *ahead {
	if r.ahead.next == r.ahead.count {
		r.decodeAhead()
	}
	return &r.ahead
}

func (r *Reader) holdName(k *ShortKey) []byte {
	name := &r.shortKeys[r.keysRead&1]
	short.Copy(name, (*[short.Size]byte)(r.file.buf[k.NameAt:]))
	return name[:k.Form.NameLen()]
}

// takeAhead opens the next key if it could be decoded ahead.
func (r *Reader) takeAhead() bool {
	a, e := r.lookAhead(), &r.entry
	if a.count == 0 {
		return false
	}
	k := &a.keys[a.next]
	a.next++
	r.expandHead(k, e)
	e.Key, r.file.pos = r.holdName(k), int(k.NameAt)+k.Form.NameLen()
	r.openKey(r.file.buf[k.NameAt-2])
	return true
}

// takeShortValue measures the value of the open key if that is a short one.
func (r *Reader) takeShortValue() bool {
	a := &r.ahead
	if a.next == 0 || a.next > a.whole {
		return false
	}
	k := &a.keys[a.next-1]
	k.expandValue(&r.entry)
	r.file.pos = k.end()
	return true
}

// shortRecord is room for the longest record of a ShortKey, and for reading past its end.
const shortRecord = 256

// decodeAhead decodes short keys for as long as they lie well within the window.
// Whether one has a deadline, and whether its value is an integer, are coin
// tosses, so it does the same work either way.
func (r *Reader) decodeAhead() {
	a, buf, pos := &r.ahead, r.file.buf, uint(uint32(r.file.pos))
	keys, heads := a.keys[:], 0
	for ; len(keys) > 1 && pos+shortRecord <= uint(len(buf)); keys = keys[1:] {
		record, k := (*[shortRecord]byte)(buf[pos:pos+shortRecord]), &keys[0]
		expires := int64(uint64(record[0]^OpExpiryMs)-1) >> 63
		at := uint(expires & 9)
		if k.ExpiresMs, k.Idle, k.Freq = int64(binary.LittleEndian.Uint64(record[1:]))&expires, Absent, Absent; k.ExpiresMs < 0 {
			break
		}
		code := record[at]
		if code == OpIdle || code == OpFreq {
			at = (r.decodeUse(k, pos+at) - pos) % 16
			code = record[at]
		}
		nameLen := uint(record[at+1])
		if nameLen >= shortString {
			break
		}
		form := ShortForm(nameLen + (at+2)<<formHead + uint(expires)<<formExpires)
		k.NameAt = uint32(pos + at + 2)
		at += 2 + nameLen
		value := shortValues[record[at%128]]
		if Layout(code) != LayoutString || value.stored == 0 {
			if k.Form = form; r.meanings[code].isKey {
				heads = 1
			}
			break
		}
		disk := at + 1 + uint(value.stored)
		pos += disk

		word, unused, isInt := binary.LittleEndian.Uint64(record[at%128+1:]), value.unusedBits&63, int64(value.intMask)
		number := int64(word<<unused) >> unused & isInt
		// A text might still spell an integer if all its bytes but the first look like digits.
		if (word^0x3030303030303030)&0xf0f0f0f0f0f0f000<<unused|uint64(isInt) == 0 {
			if spelled, ok := parseInt(record[at%128+1:][:value.stored%64]); ok {
				number, isInt = spelled, -1
			}
		}
		elements := int64(value.stored) + (decimalLength(number)-int64(value.stored)+1<<(formIsInt-formElements))&isInt
		k.number, k.Form = number, form+ShortForm(disk<<formDisk)+ShortForm(elements<<formElements+number>>63&(1<<formNegative))
	}
	a.next, a.whole = 0, len(a.keys)-len(keys)
	a.count = a.whole + heads
	seen := &r.info.Seen
	seen[LayoutString] = seen[LayoutString] || a.whole > 0
	for i := 0; !seen[OpExpiryMs] && i < a.count; i++ {
		seen[OpExpiryMs] = a.keys[i].Form.HasExpiry()
	}
}

// decodeUse decodes the idle time or LFU counter at pos, and returns the position after it, or else pos.
func (r *Reader) decodeUse(k *ShortKey, pos uint) uint {
	file, start := &r.file, r.file.pos
	code, first := file.buf[pos], file.buf[pos+1]
	r.info.Seen[code] = true
	if code == OpFreq {
		k.Freq = int16(first)
		return pos + 2
	}
	if first <= 0x80 {
		file.pos = int(pos) + 1
		if idle := r.readCount(); idle <= math.MaxInt32 {
			k.Idle, pos = int32(idle), uint(file.pos)
		}
		file.pos = start
	}
	return pos
}

// shortValues describes the short texts and the integers, by their first byte.
var shortValues = func() (table [256]struct {
	stored, unusedBits uint8 // the bytes that follow, and how much of a word they leave
	intMask            int16
}) {
	for first := range table {
		value := &table[first]
		if first < shortString {
			value.stored = uint8(first)
		} else if 0xc0 <= first && first <= 0xc2 {
			value.stored, value.intMask = 1<<(first&3), -1
		}
		value.unusedBits = 64 - 8*min(value.stored, 8)
	}
	return table
}()
