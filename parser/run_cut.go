package parser

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rdblens/rdblens/internal/records"
)

// Cutting a run finds where records end, and nothing more: it is the one step
// that cannot be shared among cores. It reports no errors. It stops ahead of
// whatever it cannot step over, and leaves that to NextKey.

// maxBigNames ends a run of names that are compressed or very long.
const maxBigNames = 128 << 10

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
		}
		// The start of a record that is cut off moves to the next chunk, if it has room.
		if stop != errWindowEnd || len(r.file.buf)-r.file.pos > chunkSize || !r.nextChunk() || len(u.Keys) > 0 { //nolint:errorlint // Never wrapped.
			break
		}
	}
	return len(u.Keys)
}

// hold keeps the run's bytes from being reused, and leaves the dump's Reader as if it had read the keys.
func (u *runReader) hold() {
	r, own := u.dump, u.reader
	r.chunk.users.Add(1)
	u.chunk, u.data, u.base, u.DB = r.chunk, r.file.buf, r.base, r.entry.DB
	if r.lastKey != nil {
		u.before = append(slices.Grow(u.before[:0], 1), r.lastKey...) // not nil, even if empty
	}
	own.meanings, own.templates, own.info.Newer, own.info.RDBVersion = r.meanings, r.templates, r.info.Newer, r.info.RDBVersion

	end := r.file.pos
	r.file.pos = int(u.Keys[len(u.Keys)-1].NameAt)
	r.lastKey = r.readName(&r.keyBuffers[r.keysRead&1], "key name")
	r.file.pos = end
	r.keysRead++
}

// findKeys adds keys until the run is full, or else returns what stopped it.
func (u *runReader) findKeys() (stop error) {
	r := u.dump
	r.skimming, r.visitor = true, NopVisitor{}
	for buf := r.file.buf; stop == nil; {
		if u.findUsualKeys(); len(u.Keys) == records.MaxKeys || u.bigName >= maxBigNames {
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

// findRecord steps over a key of any form, or over one of the records that a cluster node writes for each slot.
func (u *runReader) findRecord() {
	r, e := u.dump, &u.dump.entry
	k := records.Key{Start: uint32(r.file.pos)}
	e.clearPrefixes()
	for k.Code = r.file.u8(); r.err == nil && !r.meanings[k.Code].isKey; k.Code = r.file.u8() {
		r.info.Seen[k.Code] = true
		switch {
		case r.readPrefix(k.Code):
		case (k.Code == OpSlotInfo || k.Code == OpAux) && r.file.pos == int(k.Start)+1:
			r.readRecord(k.Code, r.offset()-1)
			return
		default:
			r.err = ErrUnsupported
			return
		}
	}
	k.NameAt = uint32(r.file.pos)
	name := r.skipString()
	if r.err == nil && name > chunkSize {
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

// findUsualKeys is findRecord for keys whose value is one string of the file.
// Whether a key has a deadline cannot be predicted, so it does not branch on that.
func (u *runReader) findUsualKeys() {
	r := u.dump
	buf, size, pos := r.file.buf[:cap(r.file.buf)], uint(len(r.file.buf)), uint(r.file.pos)
	keys, count, seen := u.Keys[:records.MaxKeys], len(u.Keys), &r.info.Seen
	for ; count < len(keys) && pos < size && u.bigName < maxBigNames; count++ {
		record, k := (*[32]byte)(buf[pos:pos+32]), &keys[count]
		expires := int64(uint64(record[0]^OpExpiryMs)-1) >> 63
		k.ExpiresMs, k.HasExpiry = int64(binary.LittleEndian.Uint64(record[1:]))&expires, expires != 0
		k.Idle, k.Freq, k.Metadata = Absent, Absent, 0
		at := uint(expires & 9)
		use := record[at]
		if use == OpFreq {
			k.Freq, at = int16(record[at+1]), at+2
		} else if use == OpIdle {
			at = skipIdle(k, record, at)
		}
		code := record[at%16]
		if !oneString[code] || k.ExpiresMs < 0 {
			break
		}
		word := binary.LittleEndian.Uint64(record[at%16+1:])
		nameAt, name := pos+at+1, stringExtent(word)
		if !stringForms[byte(word)].isText {
			expanded := uint(longestInt)
			if name == 0 {
				name, expanded = lzfExtent(word)
			}
			u.bigName += int(expanded)
		}
		valueAt := nameAt + name
		if name == 0 || valueAt >= size {
			break
		}
		word = binary.LittleEndian.Uint64(buf[valueAt : valueAt+8])
		value := stringExtent(word)
		if value == 0 {
			value, _ = lzfExtent(word)
		}
		if value == 0 || valueAt+value > size {
			break
		}
		seen[record[0]], seen[use], seen[code] = true, true, true
		k.Code, k.Start, k.NameAt, k.ValueAt = code, uint32(pos), uint32(nameAt), uint32(valueAt)
		pos = valueAt + value
		k.End = uint32(pos)
	}
	u.Keys, r.file.pos = keys[:count], int(pos)
}

// skipIdle decodes the idle time at a position, and returns the position after it, or else the same one.
func skipIdle(k *records.Key, record *[32]byte, at uint) uint {
	word := binary.LittleEndian.Uint64(record[at%16+1:])
	if idle, size := shortNumber(word); size > 0 {
		k.Idle = int32(idle)
		return at + 1 + size
	}
	if k.Idle = int32(binary.BigEndian.Uint32(record[at%16+2:])); byte(word) == 0x80 && k.Idle >= 0 {
		return at + 6
	}
	return at
}

// oneString marks the type bytes of the values that are stored as a single string, in every product's dumps.
var oneString = [256]bool{
	LayoutString: true, LayoutHashZipmap: true, LayoutListZiplist: true, LayoutSetIntset: true, LayoutZSetZiplist: true,
	LayoutHashZiplist: true, LayoutHashListpack: true, LayoutZSetListpack: true, LayoutSetListpack: true,
}

// stringForms describes, by their first byte, the integers and the texts under 16 KiB.
var stringForms = func() (forms [256]struct {
	size       uint16 // in the file, without what the second byte adds; 0 for other strings
	second     uint8  // masks that byte
	head       uint8  // bytes ahead of the text
	unusedBits uint8  // of a word that starts at the second byte
	intMask    int8
	isText     bool
	_          uint8
}) {
	for first := range forms {
		switch f := &forms[first]; {
		case first < 0x40:
			f.size, f.head, f.isText = uint16(1+first), 1, true
			f.unusedBits = uint8(64 - 8*min(first, 8))
		case first < 0x80:
			f.size, f.second, f.head, f.isText = uint16(2+first&0x3f<<8), 0xff, 2, true
		case 0xc0 <= first && first <= 0xc2:
			width := 1 << (first & 3)
			f.size, f.head, f.unusedBits, f.intMask = uint16(1+width), 1, uint8(64-8*width), -1
		}
	}
	return forms
}()

// stringExtent returns the bytes in the file of the string that word starts, or 0 if stringForms lacks it.
func stringExtent(word uint64) uint {
	form := &stringForms[byte(word)]
	return uint(form.size) + uint(byte(word>>8)&form.second)
}

// lzfExtent is stringExtent for a compressed string under 16 KiB, whose expanded size it returns too.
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
