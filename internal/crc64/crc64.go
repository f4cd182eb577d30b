// Package crc64 computes the checksum that ends an RDB file: CRC-64/Jones,
// reflected, with a start value of 0 and no final inversion.
//
// On amd64 and arm64 it uses carry-less multiplication. The build tag purego
// leaves only the portable tables.
package crc64

import (
	"encoding/binary"
	"sync"
)

// polynomial is the Jones polynomial, bit-reflected and without its x^64 term.
const polynomial = 0x95ac9329ac4bc9b5

// Update returns crc with the bytes of p added. The checksum of no bytes is 0.
func Update(crc uint64, p []byte) uint64 {
	crc, p = updateBulk(crc, p)
	return updatePortable(crc, p)
}

// tables[n][b] is the checksum of the byte b followed by n zeros. They are our
// own because hash/crc64 rebuilds its tables for a custom polynomial on every call.
var tables = sync.OnceValue(func() *[8][256]uint64 {
	t := new([8][256]uint64)
	for b := range 256 {
		crc := uint64(b)
		for n := range t {
			for range 8 {
				crc = timesX(crc)
			}
			t[n][b] = crc
		}
	}
	return t
})

// timesX multiplies a bit-reflected remainder by x.
func timesX(r uint64) uint64 { return r>>1 ^ r&1*polynomial }

func updatePortable(crc uint64, p []byte) uint64 {
	t := tables()
	for ; len(p) >= 8; p = p[8:] {
		crc ^= binary.LittleEndian.Uint64(p)
		crc = t[7][byte(crc)] ^ t[6][byte(crc>>8)] ^ t[5][byte(crc>>16)] ^ t[4][byte(crc>>24)] ^
			t[3][byte(crc>>32)] ^ t[2][byte(crc>>40)] ^ t[1][byte(crc>>48)] ^ t[0][crc>>56]
	}
	for _, b := range p {
		crc = t[0][byte(crc)^b] ^ crc>>8
	}
	return crc
}
