package parser

import (
	"encoding/binary"
	"math/bits"
)

// A listpack is
//
//	u32 total bytes | u16 entries | entries | 0xFF
//
// and an entry is an encoding, its data, and their size again for walking backwards:
//
//	0xxxxxxx           7-bit unsigned integer
//	10xxxxxx           string, 6-bit size
//	110xxxxx xxxxxxxx  13-bit signed integer
//	1110xxxx xxxxxxxx  string, 12-bit size
//	0xF0               string, u32 size
//	0xF1 to 0xF4       integer of 2, 3, 4 or 8 bytes

func readListpackHeader(w *window) (size, entries int64) {
	header := w.take(6)
	return int64(binary.LittleEndian.Uint32(header)), saturatingCount(header[4:])
}

// saturatingCount reads a 16-bit count, whose highest value means unknown.
func saturatingCount(field []byte) int64 {
	if count := binary.LittleEndian.Uint16(field); count != 0xffff {
		return int64(count)
	}
	return Absent
}

var listpackIntWidths = [...]uint8{2, 3, 4, 8}

func (r *Reader) readListpackHead(w *window) entryHead {
	switch first := w.u8(); {
	case first < 0x80:
		return entryHead{isInt: true, number: int64(first), tail: 1}
	case first < 0xc0:
		size := int64(first & 0x3f)
		return entryHead{size: size, tail: 1 + size}
	case first < 0xe0:
		number := int64(first)<<8 | int64(w.u8())
		return entryHead{isInt: true, number: number << 51 >> 51, tail: 2}
	case first < 0xf0:
		size := int64(first&0x0f)<<8 | int64(w.u8())
		return entryHead{size: size, tail: 2 + size}
	case first == 0xf0:
		size := int64(w.u32())
		return entryHead{size: size, tail: 5 + size}
	case first <= 0xf4:
		width := int(listpackIntWidths[first-0xf1])
		return entryHead{isInt: true, number: w.signed(width), tail: int64(1 + width)}
	default:
		r.corrupt("byte 0x%02x cannot open a listpack entry", first)
		return entryHead{}
	}
}

// finishListpackEntry skips the back-length of an entry whose encoding and data
// take size bytes. It has seven bits a byte, and at sizes such as 16383 some
// releases add a leading zero.
func finishListpackEntry(w *window, size int64) {
	if size < 0x80 {
		w.skip(1)
		return
	}
	groups := (bits.Len64(uint64(size)) + 6) / 7
	if w.u8() == 0 {
		groups++
	}
	w.skip(int64(groups - 1))
}
