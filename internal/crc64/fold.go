//go:build (amd64 || arm64) && !purego

package crc64

// A CRC is the remainder of the message as a polynomial, so any 16 bytes can be
// replaced by 16 others, further on, that leave the same remainder:
//
//	[ first 8 | last 8 ] . . . d bytes on . . . [ 16 bytes ]
//	first * (x^(8d+64) mod P)  ^  last * (x^(8d) mod P)  ^  those 16 bytes
//
// The assembly folds one block of the input onto the next in this way, in
// independent lanes of 16 bytes, and then the lanes onto each other. The tables
// reduce the 16 bytes that are left.

// A multiplier holds the two factors for one distance, bit-reflected. Each is
// one power of x short, since the product of reflected values gains one.
type multiplier [2]uint64

// The multipliers for distances of 16, 128 and 256 bytes, which the assembly reads.
var (
	by16  = multiplier{0xd9d7be7d505da32c, 0x381d0015c96f4444}
	by128 = multiplier{0xcc26fa7c57f8054c, 0x768361524d29ed0b}
	by256 = multiplier{0x9a8908341a6d6d52, 0x9471a5389095fe44}
)

const (
	laneSize  = 16
	blockSize = 8 * laneSize
)

// foldBlocks folds crc and p, a positive multiple of blockSize long, into out.
//
//go:noescape
func foldBlocks(out *[laneSize]byte, crc uint64, p []byte)

// updateBulk adds as much of p to crc as the processor can fold, and returns the rest.
func updateBulk(crc uint64, p []byte) (uint64, []byte) {
	return updateNarrow(updateWide(crc, p))
}

func updateNarrow(crc uint64, p []byte) (uint64, []byte) {
	n := len(p) &^ (blockSize - 1)
	if !canFold || n == 0 {
		return crc, p
	}
	var lane [laneSize]byte
	foldBlocks(&lane, crc, p[:n])
	return updatePortable(0, lane[:]), p[n:]
}
