//go:build !purego

package crc16

import "golang.org/x/sys/cpu"

var canFold = cpu.X86.HasAVX && cpu.X86.HasPCLMULQDQ

// The CRC of a text is the polynomial times the fraction that is left when the
// text is divided by it. That fraction is a sum with a term for each word of six
// bytes. A word so short keeps the first 16 bits of a 64-bit fraction exact.
//
//nolint:unused // For the assembly.
const (
	foldWord    = 6
	foldRound   = 8 * foldWord
	foldLongest = 4 * foldRound
)

// foldFractions[i] is the fraction that a 1 leaves in the word that is i from the end.
//
//nolint:unused // For the assembly.
var foldFractions = func() (fractions [foldLongest / foldWord]uint64) {
	remainder := uint64(1)
	divide := func(bits int) (quotient uint64) {
		for range bits {
			quotient = quotient<<1 | remainder>>15
			remainder = remainder<<1 ^ crcPolynomial*(remainder>>15)
		}
		return quotient
	}
	divide(16)
	for i := range fractions {
		before := remainder
		fractions[i] = divide(64)
		remainder = before
		divide(8 * foldWord)
	}
	return fractions
}()

// foldMasks, from position n, keeps the last n bytes of foldLongest.
//
//nolint:unused // For the assembly.
var foldMasks = func() (masks [2 * foldLongest]byte) {
	for i := foldLongest; i < len(masks); i++ {
		masks[i] = 0xff
	}
	return masks
}()

// fold is SumAll up to the first part that is over foldLongest bytes
// or too near the start of text, and returns how many it did.
func fold(sums []uint16, text []byte, bounds []uint32) int {
	if !canFold {
		return 0
	}
	return foldAVX(sums, text, bounds)
}

//go:noescape
func foldAVX(sums []uint16, text []byte, bounds []uint32) int
