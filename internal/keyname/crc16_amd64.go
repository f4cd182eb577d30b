//go:build !purego

package keyname

import "golang.org/x/sys/cpu"

// longestFolded is the longest name that fits one vector, or -1 without AVX-512.
var longestFolded = func() int {
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VPCLMULQDQ && cpu.X86.HasBMI2 {
		return 64
	}
	return -1
}()

// foldConstants[n][i] is the power of x, modulo the polynomial, that moves word
// i of an n-byte name to its place in the CRC. The last word is padded with
// zeros, so its power can be negative.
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
var reduceConstants = func() [4]uint64 {
	remainder, quotient := uint64(1), uint64(0)
	for range 64 {
		quotient = quotient<<1 | remainder>>15
		remainder = remainder<<1 ^ crcPolynomial*(remainder>>15)
	}
	return [4]uint64{remainder, quotient, crcPolynomial}
}()

func crc16(p []byte) uint16 {
	if len(p) > longestFolded {
		return crc16Portable(p)
	}
	return crc16Folded(p)
}

//go:noescape
func crc16Folded(p []byte) uint16
