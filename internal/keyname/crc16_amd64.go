//go:build !purego

package keyname

import "golang.org/x/sys/cpu"

var canFold = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VPCLMULQDQ && cpu.X86.HasBMI2

// foldConstants[n][i] is the power of x, modulo the polynomial, that moves word
// i of an n-byte name to its place in the CRC. The last word is padded with
// zeros, so its power can be negative.
//
//nolint:unused // For the assembly.
var foldConstants = func() (constants [65][8]uint64) {
	power := uint64(1)
	for range 64 - 16 {
		power = (power ^ crcPolynomial*(power&1)) >> 1
	}
	for toEnd := 1; toEnd <= 64; toEnd++ {
		for range 8 {
			power = power<<1 ^ crcPolynomial*(power>>15)
		}
		for word := 0; toEnd+8*word <= 64; word++ {
			constants[toEnd+8*word][word] = power
		}
	}
	return constants
}()

// reduceConstants are x^64 modulo the polynomial, x^64 divided by it, and the polynomial.
//
//nolint:unused // For the assembly.
var reduceConstants = func() [4]uint64 {
	remainder, quotient := uint64(1), uint64(0)
	for range 64 {
		quotient = quotient<<1 | remainder>>15
		remainder = remainder<<1 ^ crcPolynomial*(remainder>>15)
	}
	return [4]uint64{remainder, quotient, crcPolynomial}
}()

// foldSlots is SlotsOfParts up to the first part of over 64 bytes, and returns how many it did.
func foldSlots(slots []uint16, text []byte, bounds []uint32) int {
	if !canFold {
		return 0
	}
	return foldSlotsAVX512(slots, text, bounds)
}

//go:noescape
func foldSlotsAVX512(slots []uint16, text []byte, bounds []uint32) int
