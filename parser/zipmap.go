package parser

// A zipmap is
//
//	u8 pairs, unknown from 254 | pairs | 0xFF
//
// and a pair is: size, field, size, u8 number of unused bytes, value, unused
// bytes. A size is one byte below 254, or 0xFE and a u32.

func readZipmapHeader(w *window) (entries int64) {
	if pairs := w.u8(); pairs < 254 {
		return 2 * int64(pairs)
	}
	return Absent
}

func (r *Reader) readZipmapHead(w *window, isValue bool) (head entryHead) {
	switch head.size = int64(w.u8()); head.size {
	case 0xfe:
		head.size = int64(w.u32())
	case blockEnd:
		r.corrupt("a zipmap ends inside a pair")
	}
	if isValue {
		head.tail = int64(w.u8())
	}
	return head
}
