package pattern

import (
	"encoding/binary"
	"strings"
)

// windowBytes is how much of a name the rules see at once. One bit of each
// mask is left over, for the end of the last token.
const windowBytes = 63

// A window is part of a name, with a mask for each class of byte: bit i is
// about text[i]. The assembly knows this layout.
type window struct {
	digit, upper, lower uint64
	hexLetter           uint64
	dash, colon, at     uint64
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
	return classes
}()

// loadPortable fills the window from at most windowBytes of text.
func (w *window) loadPortable(text []byte) {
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
	w.digit, w.upper, w.lower, w.hexLetter, w.dash, w.colon, w.at, w.joiner = m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7]
}

func isDigit(b byte) bool { return classBits[b]&1 != 0 }
func isUpper(b byte) bool { return classBits[b]&2 != 0 }
func isLower(b byte) bool { return classBits[b]&4 != 0 }
func isHex(b byte) bool   { return classBits[b]&9 != 0 }
func isAlnum(b byte) bool { return classBits[b]&7 != 0 }

// isSeparator reports whether b ends a segment. No learned id spans one.
func isSeparator(b byte) bool { return b == ':' || b == '|' || b == '{' || b == '}' }

// isPunctuation reports whether b parts the words of a segment.
func isPunctuation(b byte) bool { return b < 0x80 && !isAlnum(b) && b != '*' }

func isOneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }
