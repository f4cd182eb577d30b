package shape

import (
	"bytes"
	"cmp"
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
	dash, colon         uint64
	unusual             uint64    // @ and control bytes
	joiner              uint64    // - . _
	text                [128]byte // twice the size, so that 64 bytes can be copied from any position
	length              int
}

// classBits gives each byte its classes, in the order of window's masks.
var classBits = func() (classes [256]uint8) {
	for bit, members := range [8]string{
		"0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", "abcdefABCDEF", "-", ":", "@", "-._",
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
	w.digit, w.upper, w.lower, w.hexLetter, w.dash, w.colon, w.unusual, w.joiner = m[0], m[1], m[2], m[3], m[4], m[5], m[6]&span(0, len(text)), m[7]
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

func firstCut(nameLength int) int {
	if nameLength > 2*windowBytes {
		return windowBytes / 4
	}
	return nameLength - windowBytes - 1
}

// cut returns where to end a window over the start of a longer name: after a
// delimiter that is unlikely to be inside an id. It returns 0 if there is no delimiter.
func (w *window) cut(name []byte) int {
	// No id spans a colon but an address, whose groups are four hex digits at most. Best is one after which the rest fits.
	for at := firstCut(len(name)); ; at++ {
		next := bytes.IndexByte(name[at:windowBytes], ':')
		if at += next; next < 0 {
			break
		}
		if group := name[max(at-5, 0):at]; at > 0 && !IsHex(name[at-1]) && name[at-1] != ':' || len(group) == 5 && bytes.IndexByte(group, ':') < 0 {
			return at + 1
		}
	}
	w.load(name[:windowBytes])
	tokens := w.tokens()
	delimiters := span(0, windowBytes) &^ tokens
	// No part of a UUID or date has a letter past f, and a short rest of an id would not look like one.
	afterWord := having(tokens, tokens&^(w.digit|w.hexLetter))
	early := delimiters & span(windowBytes/4, min(windowBytes, len(name)-24))
	return bits.Len64(cmp.Or(early&^(w.joiner|w.unusual|w.colon), early&^(w.dash|w.colon), early&afterWord, w.colon, delimiters&^w.dash, delimiters))
}
