// Package bytemask finds every place where one byte stands in a text.
package bytemask

import "encoding/binary"

// Mark sets a bit of mask for each byte of text that is c, lowest first. It clears none.
func Mark(mask, text []byte, c byte) {
	done := markBlocks(mask[:(len(text)+7)/8], text, c)
	markPortable(mask[done/8:], text[done:], c)
}

func markPortable(mask, text []byte, c byte) {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	whole := len(text) / 8
	for i := range whole {
		differences := binary.LittleEndian.Uint64(text[8*i:8*i+8]) ^ ones*uint64(c)
		matches := ^(differences&lowBits + lowBits | differences | lowBits)
		mask[i] |= byte(matches * 0x0002040810204081 >> 56) // gathers the top bit of each byte
	}
	for i, b := range text[8*whole:] {
		if b == c {
			mask[whole] |= 1 << i
		}
	}
}
