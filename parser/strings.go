package parser

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"strconv"
)

// A number opens with one of
//
//	00xxxxxx           6 bits
//	01xxxxxx xxxxxxxx  14 bits
//	0x80, 0x81         4 or 8 big-endian bytes follow
//
// A string is a number and that many bytes, or one of
//
//	0xC0, 0xC1, 0xC2   an integer of 1, 2 or 4 little-endian bytes, standing for its decimal text
//	0xC3               packed size, plain size, LZF data

const (
	shortString  = 64 // below this, a length is one byte
	longestInt   = 20 // bytes of "-9223372036854775808"
	largestCount = 1 << 48
)

func (r *Reader) readNumber() uint64 { return r.finishNumber(r.file.u8()) }

func (r *Reader) finishNumber(first byte) uint64 {
	switch {
	case first < 0x40:
		return uint64(first)
	case first < 0x80:
		return uint64(first&0x3f)<<8 | uint64(r.file.u8())
	case first == 0x80:
		return uint64(binary.BigEndian.Uint32(r.file.take(4)))
	case first == 0x81:
		return binary.BigEndian.Uint64(r.file.take(8))
	}
	r.corrupt("byte 0x%02x cannot open a length", first)
	return 0
}

// readCount reads a number that counts something real, so that sums of such
// numbers are safe from overflow.
func (r *Reader) readCount() int64 { return r.asCount(r.readNumber()) }

func (r *Reader) asCount(n uint64) int64 {
	if n > largestCount {
		r.corrupt("impossible length %d", n)
		return 0
	}
	return int64(n)
}

func (r *Reader) skipNumbers(n int64) {
	for ; n > 0 && r.err == nil; n-- {
		r.readNumber()
	}
}

type stringForm uint8

const (
	plainString stringForm = iota
	intString
	lzfString
)

// A stringHead is all of a string but its bytes.
type stringHead struct {
	form   stringForm
	size   int64 // of the text
	stored int64 // bytes that follow in the file
	number int64 // for intString
}

func (r *Reader) readStringHead() stringHead {
	first := r.file.u8()
	switch {
	case first < shortString:
		return stringHead{size: int64(first), stored: int64(first)}
	case first < 0xc0:
		size := r.asCount(r.finishNumber(first))
		return stringHead{size: size, stored: size}
	case first <= 0xc2:
		number := r.file.signed(1 << (first & 3))
		return stringHead{form: intString, size: decimalLength(number), number: number}
	case first == 0xc3:
		stored, size := r.readCount(), r.readCount()
		if size == 0 || size > stored*lzfBestRatio {
			r.corrupt("%d bytes of LZF cannot expand to %d", stored, size)
			return stringHead{}
		}
		return stringHead{form: lzfString, size: size, stored: stored}
	}
	r.corrupt("byte 0x%02x opens no known string encoding", first)
	return stringHead{}
}

// skipString returns the length of the string that it skips.
func (r *Reader) skipString() int64 {
	head := r.readStringHead()
	r.file.skip(head.stored)
	return head.size
}

func (r *Reader) skipStrings(n int64) {
	for ; n > 0 && r.err == nil; n-- {
		r.skipString()
	}
}

func (r *Reader) readString(text *Text, buffer *[]byte, detail Detail) {
	r.readStringBody(r.readStringHead(), text, buffer, detail)
}

func (r *Reader) readStringBody(head stringHead, text *Text, buffer *[]byte, detail Detail) {
	switch head.form {
	case intString:
		text.setInt(head.number, buffer, detail)
	case plainString:
		text.read(&r.file, head.size, buffer, detail)
	default:
		if head.size > max(int64(detail), longestInt) {
			*text = Text{Len: head.size}
		} else {
			text.read(r.openContent(head), head.size, buffer, detail)
			head.stored = r.content.stored
		}
		r.file.skip(head.stored)
	}
}

func (r *Reader) readStringValue(visitor Visitor) {
	e, head := &r.entry, r.readStringHead()
	e.Elements = head.size
	var out io.Writer
	if visitor != nil && r.err == nil {
		out = visitor.String(head.size)
	}
	switch {
	case out != nil:
		r.copyStringValue(head, out)
	case head.form == intString:
		e.IsInt, e.Int = true, head.number
	case head.size > longestInt:
		r.file.skip(head.stored)
	case head.form == plainString:
		e.Int, e.IsInt = parseInt(r.file.take(int(head.size)))
	default:
		r.copyStringValue(head, io.Discard)
	}
}

func (r *Reader) copyStringValue(head stringHead, out io.Writer) {
	content := r.openContent(head)
	if head.size <= longestInt {
		r.entry.Int, r.entry.IsInt = parseInt(content.peek(int(head.size)))
	}
	for left := head.size; left > 0 && r.err == nil; {
		piece := content.piece(left)
		left -= int64(len(piece))
		if _, err := out.Write(piece); errors.Is(err, SkipRest) {
			r.closeContent()
			return
		} else if err != nil {
			r.fail(err)
		}
	}
}

// read takes a string of the given size from w, keeping its bytes if they are
// wanted or could spell an integer.
func (t *Text) read(w *window, size int64, buffer *[]byte, detail Detail) {
	if size > max(int64(detail), longestInt) {
		w.skip(size)
		*t = Text{Len: size}
		return
	}
	if *buffer == nil {
		*buffer = []byte{} // nil bytes would mean that they were left out
	}
	*buffer = w.appendTo((*buffer)[:0], size)
	t.setBytes(*buffer)
}

func (t *Text) setBytes(text []byte) {
	t.Len, t.Bytes = int64(len(text)), text
	t.Int, t.IsInt = parseInt(text)
}

func (t *Text) setInt(number int64, buffer *[]byte, detail Detail) {
	*t = Text{Len: decimalLength(number), IsInt: true, Int: number}
	if detail > NoBytes {
		*buffer = strconv.AppendInt((*buffer)[:0], number, 10)
		t.Bytes = *buffer
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// parseInt accepts only what a server would store as an integer: no plus sign,
// no leading zeros, no "-0".
func parseInt(text []byte) (int64, bool) {
	if len(text) == 0 || len(text) > longestInt {
		return 0, false
	}
	digits, limit := text, uint64(math.MaxInt64)
	if text[0] == '-' {
		digits, limit = text[1:], limit+1
	}
	if len(digits) == 0 || len(digits) == longestInt || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var magnitude uint64
	for _, c := range digits {
		if !isDigit(c) {
			return 0, false
		}
		magnitude = 10*magnitude + uint64(c-'0')
	}
	switch {
	case magnitude > limit:
		return 0, false
	case text[0] == '-':
		return -int64(magnitude), true
	}
	return int64(magnitude), true
}

var powersOfTen = [...]uint64{
	0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func decimalLength(number int64) int64 {
	sign := number >> 63
	magnitude := uint64(number ^ sign - sign)
	digits := bits.Len64(magnitude) * 1233 >> 12 // 1233/4096 is log10(2)
	return int64(digits) + 1 + int64(magnitude-powersOfTen[digits])>>63 - sign
}
