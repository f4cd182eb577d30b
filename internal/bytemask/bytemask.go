// Package bytemask finds every place where one byte stands in a text.
package bytemask

import (
	"encoding/binary"
	"slices"
)

// Append appends a bit for each byte of text, lowest first, which is set where the byte is c.
func Append(mask, text []byte, c byte) []byte {
	start, size := len(mask), (len(text)+7)/8
	mask = slices.Grow(mask, size)[:start+size]
	done := markBlocks(mask[start:], text, c)
	markPortable(mask[start+done/8:], text[done:], c)
	return mask
}

func markPortable(mask, text []byte, c byte) {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	whole := len(text) / 8
	for i := range whole {
		differences := binary.LittleEndian.Uint64(text[8*i:8*i+8]) ^ ones*uint64(c)
		matches := ^(differences&lowBits + lowBits | differences | lowBits)
		mask[i] = byte(matches * 0x0002040810204081 >> 56) // gathers the top bit of each byte
	}
	clear(mask[whole:])
	for i, b := range text[8*whole:] {
		if b == c {
			mask[whole] |= 1 << i
		}
	}
}
