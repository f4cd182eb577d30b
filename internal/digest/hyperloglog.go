package digest

import "encoding/binary"

// A HyperLogLog is a string of
//
//	"HYLL", 0 for dense or 1 for sparse, 3 zeros, a cached count of 8 bytes, and the registers
//
// Dense registers take 6 bits each, low bits first. Sparse ones are runs:
//
//	00xxxxxx           x+1 zeros
//	01xxxxxx xxxxxxxx  x+1 zeros
//	1vvvvvxx           x+1 times the value v+1
//
// A mere PFCOUNT rewrites the cache, so only the registers count.
const (
	hllHeader    = 16
	hllRegisters = 16384
)

// stringSum returns the hash of a whole string.
func (h *Hasher) stringSum(text []byte) Sum {
	if len(text) > hllHeader && len(text) <= mostHeld && string(text[:4]) == "HYLL" && string(text[5:8]) == "\x00\x00\x00" {
		var ok bool
		if h.registers, ok = appendRegisters(h.registers[:0], text[4], text[hllHeader:]); ok {
			sum := sumOf(h.registers)
			sum.Hi = ^sum.Hi // or it would equal a string that spells out the registers
			return sum
		}
	}
	return sumOf(text)
}

// appendRegisters appends the index and value of each register that is not 0, and reports whether all were there.
func appendRegisters(dst []byte, encoding byte, data []byte) (_ []byte, ok bool) {
	index := uint32(0)
	add := func(value uint32) {
		if index++; value != 0 {
			dst = binary.LittleEndian.AppendUint32(dst, index<<8|value)
		}
	}
	for ; encoding == 0 && len(data) >= 3; data = data[3:] {
		four := uint32(data[0]) | uint32(data[1])<<8 | uint32(data[2])<<16
		for shift := 0; shift < 24; shift += 6 {
			add(four >> shift & 63)
		}
	}
	for ; encoding == 1 && len(data) > 0 && index < hllRegisters; data = data[1:] {
		switch op := uint32(data[0]); {
		case op >= 0x80:
			for range op&3 + 1 {
				add(op>>2&31 + 1)
			}
		case op < 0x40:
			index += op + 1
		case len(data) == 1:
			return dst, false
		default:
			index, data = index+op&63<<8+uint32(data[1])+1, data[1:]
		}
	}
	return dst, index == hllRegisters && len(data) == 0
}
