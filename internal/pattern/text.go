package pattern

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/shape"
)

func isDigit(b byte) bool       { return shape.IsDigit(b) }
func isUpper(b byte) bool       { return shape.IsUpper(b) }
func isHex(b byte) bool         { return shape.IsHex(b) }
func isAlnum(b byte) bool       { return shape.IsAlnum(b) }
func isPunctuation(b byte) bool { return shape.IsPunctuation(b) }
func isWord(token string) bool  { return shape.IsWord(token) }

// isSeparator reports whether b ends a segment. No learned id spans one.
func isSeparator(b byte) bool { return separators[b] }

var separators = [256]bool{':': true, '|': true, '{': true, '}': true}

func isOneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

func segmentEnd(shape string, from int) int {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for ; from < len(shape) && len(shape) >= 8; from += 8 {
		at := min(from, len(shape)-8) // the last word overlaps the one before, which saves a loop over bytes
		word := binary.LittleEndian.Uint64([]byte(shape[at:at+8])) >> (8 * (from - at) & 63)
		low := word & lowBits
		colons, braces := ^(low ^ ones*':' + lowBits), (low+ones*(0x80-'{'))&^(low+ones*(0x80-'~'))
		if found := (colons | braces) &^ (word | lowBits); found != 0 {
			return from + bits.TrailingZeros64(found)/8
		}
	}
	for from < len(shape) && !isSeparator(shape[from]) {
		from++
	}
	return min(from, len(shape))
}

func hasID(shape string) bool { return strings.IndexByte(shape, '*') >= 0 }

// hasWord reports whether text has anything but ids and punctuation.
func hasWord(text string) bool {
	for i := range len(text) {
		if text[i] != '*' && !isPunctuation(text[i]) {
			return true
		}
	}
	return false
}

// hasPlainWord reports whether text has a word, as opposed to a label such as v2.
func hasPlainWord(text string) bool {
	return slices.ContainsFunc(tokensOf(text), func(token string) bool { return !strings.ContainsAny(token, "0123456789") })
}

func isID(text string) bool { return text == "*" || text == shape.BinaryID }

// singleStars names a family, in which a binary id is one like any other.
func singleStars(text string) string { return strings.ReplaceAll(text, shape.BinaryID, "*") }
