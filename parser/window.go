package parser

import (
	"encoding/binary"
	"slices"
)

// maxPeek is the most bytes that a window can be asked to hold side by side.
const maxPeek = 64

// A window slides over a run of bytes: the file, or the content of one of its
// strings. Past the end it fails the Reader and gives zeros.
type window struct {
	buf []byte
	pos int
	// refill keeps buf[pos:], adds at least one byte and aims at want in all,
	// or fails the Reader and returns false.
	refill func(want int) bool
}

var zeros [maxPeek]byte

func (w *window) has(n int) bool {
	for len(w.buf)-w.pos < n {
		if !w.refill(n) {
			return false
		}
	}
	return true
}

// peek returns the next n bytes, n being at most maxPeek.
func (w *window) peek(n int) []byte {
	if !w.has(n) {
		return zeros[:n]
	}
	return w.buf[w.pos : w.pos+n]
}

// take is peek, and moves past the bytes.
func (w *window) take(n int) []byte {
	if len(w.buf)-w.pos < n && !w.has(n) {
		return zeros[:n]
	}
	w.pos += n
	return w.buf[w.pos-n : w.pos]
}

func (w *window) u8() byte {
	if w.pos == len(w.buf) {
		w.more()
	}
	w.pos++
	return w.buf[w.pos-1]
}

// more is apart from u8 so that the compiler inlines that.
//
//go:noinline
func (w *window) more() {
	if !w.refill(1) {
		w.buf, w.pos = zeros[:1], 0
	}
}

func (w *window) u32() uint32 { return binary.LittleEndian.Uint32(w.take(4)) }
func (w *window) u64() uint64 { return binary.LittleEndian.Uint64(w.take(8)) }

// signed reads a little-endian integer of 1 to 8 bytes.
func (w *window) signed(size int) int64 {
	var bits uint64
	if len(w.buf)-w.pos >= 8 {
		bits = binary.LittleEndian.Uint64(w.buf[w.pos:])
		w.pos += size
	} else {
		for i, b := range w.take(size) {
			bits |= uint64(b) << (8 * i)
		}
	}
	unused := uint(64-8*size) & 63
	return int64(bits<<unused) >> unused
}

// piece moves past as many of the next n bytes as are at hand, and returns
// them. It is empty only on failure.
func (w *window) piece(n int64) []byte {
	if w.pos >= len(w.buf) && !w.refill(int(min(n, contentPiece))) {
		return nil
	}
	piece := w.buf[w.pos:]
	piece = piece[:min(int64(len(piece)), n)]
	w.pos += len(piece)
	return piece
}

func (w *window) skip(n int64) {
	if n <= int64(len(w.buf)-w.pos) {
		w.pos += int(n)
		return
	}
	w.skipPieces(n)
}

func (w *window) skipPieces(n int64) {
	for n > 0 {
		piece := w.piece(n)
		if len(piece) == 0 {
			return
		}
		n -= int64(len(piece))
	}
}

// appendTo appends the next n bytes to dst. The length is only a claim, so dst
// grows as bytes arrive, and to its full size once a 32nd of them have, which
// keeps the buffers that it outgrows small beside the last.
func (w *window) appendTo(dst []byte, n int64) []byte {
	for n > 0 {
		piece := w.piece(n)
		if len(piece) == 0 {
			break
		}
		if len(piece) > cap(dst)-len(dst) {
			room := int64(len(dst) + len(piece))
			if n <= 32*room {
				room = n
			}
			dst = slices.Grow(dst, int(room))
		}
		dst = append(dst, piece...)
		n -= int64(len(piece))
	}
	return dst
}
