package export

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// pieceBytes is how much of a long string is encoded between flushes.
const pieceBytes = 32 << 10

// A jsonBuffer writes JSON text in pieces, which encoding/json cannot. Each
// value is given with the text that leads up to it.
type jsonBuffer struct {
	out *bufio.Writer
	buf []byte
	err error
	// cutC2 says that the last piece of text ended in 0xc2, which is not yet written.
	cutC2 bool
}

func (j *jsonBuffer) flush() {
	_, j.err = j.out.Write(j.buf)
	j.buf = j.buf[:0]
}

func (j *jsonBuffer) flushIfFull() {
	if len(j.buf) >= blockBytes {
		j.flush()
	}
}

// separate comes before each item of a list. Some text follows every flush
// within a key, so the last byte written is still at hand.
func (j *jsonBuffer) separate() {
	if j.buf[len(j.buf)-1] != '[' {
		j.buf = append(j.buf, ',')
	}
	j.flushIfFull()
}

func (j *jsonBuffer) raw(text string) { j.buf = append(j.buf, text...) }

func (j *jsonBuffer) int(prefix string, n int64) {
	j.buf = strconv.AppendInt(append(j.buf, prefix...), n, 10)
}

func (j *jsonBuffer) uint(prefix string, n uint64) {
	j.buf = strconv.AppendUint(append(j.buf, prefix...), n, 10)
}

// bytes writes UTF-8 as a string and anything else as {"hex": "..."}, like keyname.Bytes.
func (j *jsonBuffer) bytes(prefix string, p []byte) {
	j.raw(prefix)
	if len(p) <= pieceBytes {
		if text, ascii := appendEscaped(append(j.buf, '"'), p); ascii {
			j.buf = append(text, '"')
			return
		}
	}
	if !utf8.Valid(p) {
		j.raw(`{"hex":"`)
		j.hex(p)
		j.raw(`"}`)
		return
	}
	j.buf = append(j.buf, '"')
	j.text(p)
	j.buf = append(j.buf, '"')
}

// text writes a piece of a UTF-8 string. It escapes U+0080 to U+009F too,
// since a terminal may obey them.
func (j *jsonBuffer) text(p []byte) {
	for len(p) > 0 {
		if j.cutC2 && p[0] < 0xa0 {
			j.raw(`\u00`)
			j.hex(p[:1])
			p = p[1:]
		} else if j.cutC2 {
			j.raw("\xc2")
		}
		var plain []byte
		plain, p, j.cutC2 = bytes.Cut(p, []byte{0xc2})
		j.escaped(plain)
	}
}

func (j *jsonBuffer) hex(p []byte) {
	for piece := range slices.Chunk(p, pieceBytes) {
		j.flushIfFull()
		j.buf = hex.AppendEncode(j.buf, piece)
	}
}

func (j *jsonBuffer) escaped(p []byte) {
	for piece := range slices.Chunk(p, pieceBytes) {
		j.flushIfFull()
		j.buf, _ = appendEscaped(j.buf, piece)
	}
}

// escapes holds each byte's form in a JSON string, with its length in the top byte.
var escapes = sync.OnceValue(func() *[256]uint64 {
	var table [256]uint64
	for c := range table {
		form := string([]byte{byte(c)})
		switch {
		case c == '"', c == '\\', c == '\n', c == '\r', c == '\t':
			form = strconv.Quote(form)[1:3]
		case c < ' ', c == 0x7f:
			form = `\u00` + hex.EncodeToString([]byte(form))
		}
		var word [8]byte
		word[7] = byte(copy(word[:], form))
		table[c] = binary.LittleEndian.Uint64(word[:])
	}
	return &table
})

// appendEscaped has no branch on the bytes: values are often JSON themselves,
// with quotes too close together to predict or to skip between.
func appendEscaped(b, p []byte) (escaped []byte, ascii bool) {
	const longestForm, wordSize = 6, 8
	table, end := escapes(), len(b)
	b = slices.Grow(b, longestForm*len(p)+wordSize)
	b = b[:cap(b)]
	var all byte
	for _, c := range p {
		form := table[c]
		all |= c
		binary.LittleEndian.PutUint64(b[end:end+wordSize], form)
		end += int(form >> 56)
	}
	return b[:end], all < utf8.RuneSelf
}
