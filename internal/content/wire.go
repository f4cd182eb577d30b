package content

import "encoding/binary"

// Neither MessagePack nor protobuf has a signature. A string is taken for one if
// it parses to its very end, or as far as its start goes.

// isMsgpack accepts a map or an array.
func isMsgpack(text []byte, length int64) bool {
	if first := text[0]; (first <= 0x80 || first > 0x9f) && (first < 0xdc || first > 0xdf) {
		return false
	}
	var at int64
	for items := int64(1); items > 0; items-- {
		if at >= int64(len(text)) {
			return at+items <= length
		}
		skip, more := msgpackItem(text[at:])
		if skip == 0 {
			return false
		}
		at, items = at+skip, items+more
	}
	return at == length
}

// msgpackItem returns the bytes that an item takes, or 0 if it is none, and how many items it contains.
func msgpackItem(text []byte) (size, items int64) {
	count := func(width int) (n int64) {
		for _, b := range text[1:min(1+width, len(text))] {
			n = n<<8 | int64(b)
		}
		return n
	}
	switch b := text[0]; {
	case b < 0x80 || b >= 0xe0 || b == 0xc0 || b == 0xc2 || b == 0xc3:
		return 1, 0
	case b < 0x90:
		return 1, 2 * int64(b&15)
	case b < 0xa0:
		return 1, int64(b & 15)
	case b < 0xc0:
		return 1 + int64(b&31), 0
	case b == 0xc1:
		return 0, 0
	case b <= 0xc6: // bytes
		return 1 + 1<<(b-0xc4) + count(1<<(b-0xc4)), 0
	case b <= 0xc9: // extensions
		return 2 + 1<<(b-0xc7) + count(1<<(b-0xc7)), 0
	case b <= 0xd3: // numbers
		return 1 + 1<<(b&3), 0
	case b <= 0xd8: // extensions of a fixed size
		return 2 + 1<<(b-0xd4), 0
	case b <= 0xdb: // strings
		return 1 + 1<<(b-0xd9) + count(1<<(b-0xd9)), 0
	case b <= 0xdd: // arrays
		return 1 + 2<<(b&1), count(2 << (b & 1))
	default: // maps
		return 1 + 2<<(b&1), 2 * count(2<<(b&1))
	}
}

// isProtobuf accepts fields in the order of their numbers, as encoders write them, starting from a low one.
func isProtobuf(text []byte, length int64) bool {
	const firstField, widestGap = 4, 100
	var at int64
	for last := uint64(0); at < int64(len(text)); {
		tag, size := binary.Uvarint(text[at:])
		if size == 0 {
			return length > int64(len(text))
		}
		field := tag >> 3
		if size < 0 || field < max(last, 1) || field > last+widestGap || last == 0 && field > firstField {
			return false
		}
		switch at, last = at+int64(size), field; tag & 7 {
		case 1:
			at += 8
		case 5:
			at += 4
		case 0, 2:
			value, size := binary.Uvarint(text[at:])
			if size <= 0 || tag&7 == 2 && value > uint64(length) {
				return size == 0 && length > int64(len(text))
			}
			if at += int64(size); tag&7 == 2 {
				at += int64(value)
			}
		default:
			return false
		}
	}
	return at <= length
}
