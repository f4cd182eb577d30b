package shape

import (
	"encoding/binary"
	"math/bits"
)

// windowBytes is how much of a name the rules see at once. One bit of each
// mask is left over, for the end of the last token.
const windowBytes = 63

// A window is part of a name, with a mask for each class of byte: bit i is
// about text[i]. The assembly knows this layout.
type window struct {
	digit, upper, lower uint64
	hexLetter           uint64
	base64              uint64 // its symbols
	dash, colon         uint64
	unusual             uint64    // @ and control bytes
	joiner              uint64    // - . _
	text                [128]byte // twice the size, so that 64 bytes can be copied from any position
	length              int
}

// classBits gives each byte its classes, in the order of window's masks.
// The hex letters and the symbols of base64 share a bit.
var classBits = func() (classes [256]uint8) {
	for bit, members := range [8]string{
		"0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", "abcdefABCDEF-_+/=", "-", ":", "@", "-._",
	} {
		for _, b := range []byte(members) {
			classes[b] |= 1 << bit
		}
	}
	for control := range ' ' {
		classes[control] = classes['@']
	}
	return classes
}()

// loadPortable fills the window from at most windowBytes of text.
func (w *window) loadPortable(text []byte) {
	w.length = len(text)
	clear(w.text[:64])
	copy(w.text[:], text)
	var m [8]uint64
	for i := 0; i < len(text); i += 8 {
		b := (*[8]byte)(w.text[i&63:])
		classes := [8]byte{
			classBits[b[0]], classBits[b[1]], classBits[b[2]], classBits[b[3]],
			classBits[b[4]], classBits[b[5]], classBits[b[6]], classBits[b[7]],
		}
		x := binary.LittleEndian.Uint64(classes[:])
		for class := range m {
			// The product gathers one bit of each byte in its top byte.
			m[class] |= (x >> class & 0x0101010101010101) * 0x0102040810204080 >> 56 << (i & 63)
		}
	}
	w.digit, w.upper, w.lower, w.dash, w.colon, w.unusual, w.joiner = m[0], m[1], m[2], m[4], m[5], m[6]&span(0, len(text)), m[7]
	w.hexLetter, w.base64 = m[3]&(m[1]|m[2]), m[3]&^(m[1]|m[2])
}

func (w *window) truncate(length int) {
	keep := span(0, length)
	w.digit, w.upper, w.lower, w.hexLetter, w.base64 = w.digit&keep, w.upper&keep, w.lower&keep, w.hexLetter&keep, w.base64&keep
	w.dash, w.colon, w.unusual, w.joiner, w.length = w.dash&keep, w.colon&keep, w.unusual&keep, w.joiner&keep, length
}

func (w *window) tokens() uint64 { return w.digit | w.upper | w.lower }

// having marks the end of each token that has one of the given bytes: adding
// them sends a carry through the token and out of it.
func having(token, bytes uint64) uint64 { return (token + bytes) &^ token }

// span returns the mask of the bytes from start up to end.
func span(start, end int) uint64 { return 1<<(end&63) - 1<<(start&63) }

// runAround returns the bounds of the run of set bits that touches position at.
func runAround(mask uint64, at int) (start, end int) {
	return bits.Len64(^mask & span(0, at)), at + bits.TrailingZeros64(^(mask >> (at & 63)))
}

// runsBefore returns the runs of set bits whose ends are marked, as [having] marks them.
func runsBefore(runs, ends uint64) uint64 {
	found := ends >> 1
	found |= found >> 1 & runs
	runs &= runs >> 1
	found |= found >> 2 & runs
	runs &= runs >> 2
	found |= found >> 4 & runs
	runs &= runs >> 4
	found |= found >> 8 & runs
	runs &= runs >> 8
	found |= found >> 16 & runs
	return found | found>>32&runs&(runs>>16)
}
