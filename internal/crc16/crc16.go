// Package crc16 computes the checksum from which a cluster takes the slot of a name.
package crc16

import "encoding/binary"

// crcPolynomial is that of CRC-16/XMODEM, which starts at 0 and takes high bits first.
const crcPolynomial = 0x11021

// crcTables[k][b] is the CRC-16/XMODEM of byte b followed by k zero bytes.
var crcTables = func() (t [8][256]uint16) {
	for b := range 256 {
		crc := uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crcPolynomial&0xffff*(crc>>15)
		}
		t[0][b] = crc
	}
	for k := 1; k < 8; k++ {
		for b, crc := range t[k-1] {
			t[k][b] = crc<<8 ^ t[0][crc>>8]
		}
	}
	return t
}()

// SumAll sets each sum to that of text[bounds[i]:bounds[i+1]].
func SumAll(sums []uint16, text []byte, bounds []uint32) {
	for i := 0; i < len(sums); i++ {
		if i += fold(sums[i:], text, bounds[i:len(sums)+1]); i < len(sums) {
			sums[i] = Sum(text[bounds[i]:bounds[i+1]])
		}
	}
}

// Sum returns the CRC-16/XMODEM of p.
func Sum(p []byte) (crc uint16) {
	if len(p) < 8 {
		for _, b := range p {
			crc = crc<<8 ^ crcTables[0][byte(crc>>8)^b]
		}
		return crc
	}
	// Leading zeros leave this CRC at zero, so the odd bytes go first as one padded word.
	odd := (len(p)-1)%8 + 1
	word := binary.BigEndian.Uint64(p) >> (64 - 8*odd)
	for p = p[odd:]; ; p = p[8:] {
		t := &crcTables
		crc = t[7][word>>56] ^ t[6][byte(word>>48)] ^ t[5][byte(word>>40)] ^ t[4][byte(word>>32)] ^
			t[3][byte(word>>24)] ^ t[2][byte(word>>16)] ^ t[1][byte(word>>8)] ^ t[0][byte(word)]
		if len(p) < 8 {
			return crc
		}
		word = binary.BigEndian.Uint64(p) ^ uint64(crc)<<48
	}
}
