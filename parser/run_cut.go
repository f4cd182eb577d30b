package parser

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/records"
)

// Cutting a run finds where records end, and nothing more: it is the one step
// that cannot be shared among cores. It reports no errors. It stops ahead of
// whatever it cannot step over, and leaves that to NextKey.

// maxBigNames ends a run of names that are compressed or very long.
const maxBigNames = 256 << 10

// errWindowEnd stops a walker that would have to read more of the input.
var errWindowEnd = errors.New("the record goes on past the window")

// Cut takes the next run from the dump, and returns its number of keys. If that
// is 0, the dump's own Reader has to read the next key. Where runs end depends
// on the dump alone, and not on how its bytes arrive.
func (u *runReader) Cut() int {
	r := u.dump
	u.release()
	u.Keys, u.bigName = u.Keys[:0], 0
	for r.err == nil && !r.valuePending {
		stop := u.findKeys()
		if len(u.Keys) > 0 {
			u.hold()
			break
		}
		// The start of a record that is cut off moves to the next chunk, if it has room.
		if stop != errWindowEnd || len(r.file.buf)-r.file.pos > maxCarried || !r.nextChunk() { //nolint:errorlint // Never wrapped.
			break
		}
	}
	return len(u.Keys)
}

// hold keeps the run's bytes from being reused, and leaves the dump's Reader as if it had read the keys.
func (u *runReader) hold() {
	r, own := u.dump, u.reader
	r.chunk.users.Add(1)
	r.gaveRun = true
	u.chunk, u.data, u.base, u.DB = r.chunk, r.file.buf, r.base, r.entry.DB
	if r.lastKey != nil {
		u.before = append(slices.Grow(u.before[:0], 1), r.lastKey...) // not nil, even if empty
	}
	own.meanings, own.templates, own.info.Newer, own.info.RDBVersion = r.meanings, r.templates, r.info.Newer, r.info.RDBVersion

	end := r.file.pos
	r.fullRun = (end - int(u.Keys[0].Start)) * (records.MaxKeys * 7 / 8) / len(u.Keys)
	r.file.pos = int(u.Keys[len(u.Keys)-1].NameAt)
	r.lastKey = r.readName(&r.keyBuffers[r.keysRead&1], "key name")
	r.file.pos = end
	r.keysRead++
}

// findKeys adds keys until the run is full, or else returns what stopped it.
func (u *runReader) findKeys() (stop error) {
	r := u.dump
	r.skimming, r.visitor = true, NopVisitor{}
	buf, limit := r.file.buf, r.runLimit()
	for r.prefetch(limit); stop == nil; {
		if u.findUsualKeys(limit); len(u.Keys) == records.MaxKeys || u.bigName >= maxBigNames && len(u.Keys) > 0 || r.file.pos >= limit && limit < len(buf) {
			break
		}
		start := r.file.pos
		if u.findRecord(); r.err != nil {
			stop, r.err, r.file.buf, r.file.pos = r.err, nil, buf, start
		}
	}
	r.skimming, r.content.start, r.content.head = false, 0, stringHead{}
	return stop
}

// prefetch loads the window up to a limit, which another core has read, unless records are so long that most of it is stepped over.
func (r *Reader) prefetch(limit int) {
	const longRecord = 512
	from, to := max(r.prefetched-r.base, int64(r.file.pos)), int64(min(limit, len(r.file.buf)))
	if r.feed.filled != nil && from < to && r.fullRun <= longRecord*records.MaxKeys {
		lists.Prefetch(r.file.buf[from:to])
		r.prefetched = r.base + to
	}
}

// runLimit shares what is left of the window evenly among as few runs as will hold
// it. Runs are merged in order, so a short one leaves its worker waiting.
func (r *Reader) runLimit() int {
	left := len(r.file.buf) - r.file.pos
	return r.file.pos + max(1, left/(1+left/max(r.fullRun, records.MaxKeys)))
}

// findRecord steps over a key of any form, or over one of the records that come with each slot
// of a cluster node or, ahead of a run, with each database.
func (u *runReader) findRecord() {
	r, e := u.dump, &u.dump.entry
	k := records.Key{Start: uint32(r.file.pos)}
	e.clearPrefixes()
	for k.Code = r.file.u8(); r.err == nil && !r.meanings[k.Code].isKey; k.Code = r.file.u8() {
		r.info.Seen[k.Code] = true
		switch {
		case r.readPrefix(k.Code):
		case r.file.pos == int(k.Start)+1 && (k.Code == OpSlotInfo || k.Code == OpAux || len(u.Keys) == 0 && (k.Code == OpSelectDB || k.Code == OpResize)):
			r.readRecord(k.Code, r.offset()-1)
			return
		default:
			r.err = ErrUnsupported
			return
		}
	}
	k.NameAt = uint32(r.file.pos)
	name := r.skipString()
	if r.err == nil && name > maxCarried {
		r.err = ErrLimit
	}
	if r.err != nil {
		return
	}
	k.ValueAt, e.Type, e.Layout = uint32(r.file.pos), r.meanings[k.Code].typ, r.meanings[k.Code].layout
	if r.lastType = TypeModule; e.Layout == LayoutString { // so that the next key clears what this one sets
		r.skipString()
	} else {
		r.readCollection()
	}
	if r.err == nil {
		notePrefixes(&k, e)
		k.End, r.info.Seen[k.Code] = uint32(r.file.pos), true
		u.Keys, u.bigName = append(u.Keys, k), u.bigName+int(name)
	}
}

// findUsualKeys is findRecord for the keys that start before a limit and whose value is one string of the file.
func (u *runReader) findUsualKeys(limit int) {
	r := u.dump
	buf, size, pos := r.file.buf[:cap(r.file.buf)], uint(len(r.file.buf)), uint(r.file.pos)
	keys := u.Keys[len(u.Keys):records.MaxKeys]
	for ; len(keys) > 0 && pos < uint(limit); keys = keys[1:] {
		// Whether a key has a deadline cannot be predicted, so both readings are made and one is kept.
		record, k := (*[32]byte)(buf[pos:pos+32]), &keys[0]
		expires := uint64(int64(uint64(record[0]^OpExpiryMs)-1) >> 63)
		word, at := binary.LittleEndian.Uint64(record[:])&^expires|binary.LittleEndian.Uint64(record[9:])&expires, uint(expires&9)
		k.Start, k.ExpiresMs, k.HasExpiry = uint32(pos), int64(binary.LittleEndian.Uint64(record[1:])&expires), expires != 0
		k.Idle, k.Freq, k.Metadata = Absent, Absent, 0
		name := textExtent(record[1], record[2])&^uint(expires) | textExtent(record[10], record[11])&uint(expires)
		if !oneString[byte(word)] {
			at += r.skipUse(k, word)
			if word = binary.LittleEndian.Uint64(record[at%16:]); !oneString[byte(word)] {
				break
			}
			name = textExtent(record[at%16+1], record[at%16+2])
		}
		k.Code, k.NameAt = byte(word), uint32(pos+at+1)
		if byte(word>>8) > 0x40 {
			if name = u.nameExtent(word >> 8); name == 0 {
				break
			}
		}
		valueAt := pos + at + 1 + name
		if valueAt >= size || k.ExpiresMs < 0 {
			break
		}
		start := (*[8]byte)(buf[valueAt : valueAt+8])
		value := stringExtent(start[0], start[1])
		if value == 0 {
			if value, _ = lzfExtent(binary.LittleEndian.Uint64(start[:])); value == 0 {
				break
			}
		}
		if valueAt+value > size {
			break
		}
		r.info.Seen[k.Code], r.info.Seen[record[0]] = true, true
		pos = valueAt + value
		k.ValueAt, k.End = uint32(valueAt), uint32(pos)
	}
	u.Keys, r.file.pos = u.Keys[:records.MaxKeys-len(keys)], int(pos)
}

// textExtent is [stringExtent] for a plain string under 256 bytes. Each record waits for the one before, so it saves the table's delay.
func textExtent(first, second byte) uint {
	return 1 + uint(first) + (uint(second)-0x3f)&uint((0x3f-int(first))>>63)
}

// stringExtent returns the bytes in the file of one of the [stringForms], or else 0.
func stringExtent(first, second byte) uint {
	hasTwoBytes := uint(int8(first<<1&^first) >> 7) // a mask, of a length that starts with the bits 01
	return uint(stringForms[first].size) + uint(second)&hasTwoBytes
}

// nameExtent returns the bytes in the file of any other name that word starts, or 0 to leave it to findRecord.
func (u *runReader) nameExtent(word uint64) uint {
	extent, size := lzfExtent(word)
	if form := &stringForms[byte(word)]; form.isInteger != 0 {
		extent, size = uint(form.size), longestInt
	} else if form.size != 0 {
		return stringExtent(byte(word), byte(word>>8))
	}
	if u.bigName += int(size); u.bigName >= maxBigNames {
		return 0
	}
	return extent
}

// skipUse decodes the LFU counter or idle time that word starts, and returns its size, or 0 for anything else.
func (r *Reader) skipUse(k *records.Key, word uint64) uint {
	idle, size := shortNumber(word >> 8)
	if byte(word>>8) == 0x80 {
		idle, size = uint(bits.ReverseBytes32(uint32(word>>16))), 5
	}
	switch {
	case byte(word) == OpFreq:
		k.Freq, size = int16(byte(word>>8)), 1
	case byte(word) == OpIdle && size > 0 && idle <= math.MaxInt32:
		k.Idle = int32(idle)
	default:
		return 0
	}
	r.info.Seen[byte(word)] = true
	return 1 + size
}

// oneString marks the type bytes of the values that are stored as a single string, in every product's dumps.
var oneString = [256]bool{
	LayoutString: true, LayoutHashZipmap: true, LayoutListZiplist: true, LayoutSetIntset: true, LayoutZSetZiplist: true,
	LayoutHashZiplist: true, LayoutHashListpack: true, LayoutZSetListpack: true, LayoutSetListpack: true,
}

// stringForms describes, by their first byte, the integers and the texts under 16 KiB.
var stringForms = func() (forms [256]struct {
	size       uint16 // in the file, without what the second byte adds; 0 for other strings
	head       uint8  // bytes ahead of the text
	isInteger  uint8
	unusedBits uint8 // what an integer leaves of the word after the first byte
	// That word has these bits under this mask if the string needs a closer look:
	// always for other strings, and for a short text if its bytes look like digits.
	oddMask, oddBits uint64
}) {
	for first := range forms {
		switch f := &forms[first]; {
		case 0 < first && first <= longestInt:
			const digitsMask, digits = 0xf0f0f0f0f0f0f0e0, 0x3030303030303020 // the first may be a minus
			f.size, f.head, f.oddMask = uint16(1+first), 1, digitsMask&(1<<(8*first)-1)
			f.oddBits = digits & f.oddMask
		case first < 0x40:
			f.size, f.head, f.oddBits = uint16(1+first), 1, 1
		case first == 0x40: // no server writes a short length so, but they read it
			f.size, f.head, f.oddMask = 2, 2, 0xe0
		case first < 0x80:
			f.size, f.head, f.oddBits = uint16(2+first&0x3f<<8), 2, 1
		case 0xc0 <= first && first <= 0xc2:
			width := 1 << (first & 3)
			f.size, f.head, f.unusedBits, f.isInteger, f.oddBits = uint16(1+width), 1, uint8(64-8*width), 1, 1
		}
	}
	return forms
}()

// lzfExtent returns the bytes in the file of the compressed string that word starts,
// and its expanded size; or zeros if it is another kind, or 16 KiB or more.
func lzfExtent(word uint64) (extent, size uint) {
	stored, first := shortNumber(word >> 8)
	size, second := shortNumber(word >> (8 + 8*first&31))
	if byte(word) != 0xc3 || first == 0 || second == 0 || size-1 >= stored*lzfBestRatio {
		return 0, 0
	}
	return 1 + first + second + stored, size
}

// shortNumber decodes the number of 6 or 14 bits that word starts, and returns its size, or 0 for any other.
func shortNumber(word uint64) (number, size uint) {
	long := uint(word >> 6 & 1)
	number = uint(word&0x3f)<<(8*long) | uint(byte(word>>8))&-long
	return number, (1 + long) & (uint(word>>7&1) - 1)
}
