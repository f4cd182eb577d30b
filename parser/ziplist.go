package parser

import "encoding/binary"

// A ziplist is
//
//	u32 total bytes | u32 offset of the last entry | u16 entries | entries | 0xFF
//
// and an entry is the size of the one before (a byte, or 0xFE and a u32), an
// encoding and its data:
//
//	00xxxxxx                      string, 6-bit size
//	01xxxxxx xxxxxxxx             string, 14-bit size
//	0x80                          string, big-endian u32 size
//	0xFE, 0xC0, 0xF0, 0xD0, 0xE0  integer of 1, 2, 3, 4 or 8 bytes
//	0xF1 to 0xFD                  the integers 0 to 12

func readZiplistHeader(w *window) (size, entries int64) {
	header := w.take(10)
	return int64(binary.LittleEndian.Uint32(header)), saturatingCount(header[8:])
}

var ziplistIntWidths = [256]uint8{0xfe: 1, 0xc0: 2, 0xf0: 3, 0xd0: 4, 0xe0: 8}

func (r *Reader) readZiplistHead(w *window) entryHead {
	if w.u8() == 0xfe {
		w.skip(4)
	}
	switch first := w.u8(); {
	case first < 0x40:
		return entryHead{size: int64(first)}
	case first < 0x80:
		return entryHead{size: int64(first&0x3f)<<8 | int64(w.u8())}
	case first < 0xc0:
		return entryHead{size: int64(binary.BigEndian.Uint32(w.take(4)))}
	case first >= 0xf1 && first <= 0xfd:
		return entryHead{isInt: true, number: int64(first - 0xf1)}
	case ziplistIntWidths[first] != 0:
		return entryHead{isInt: true, number: w.signed(int(ziplistIntWidths[first]))}
	default:
		r.corrupt("byte 0x%02x cannot open a ziplist entry", first)
		return entryHead{}
	}
}
