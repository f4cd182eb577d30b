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

func (j *jsonBuffer) int(lead string, n int64) {
	j.buf = strconv.AppendInt(append(j.buf, lead...), n, 10)
}

func (j *jsonBuffer) uint(lead string, n uint64) {
	j.buf = strconv.AppendUint(append(j.buf, lead...), n, 10)
}

// bytes writes UTF-8 as a string and anything else as {"hex": "..."}, like keyname.Bytes.
func (j *jsonBuffer) bytes(lead string, p []byte) {
	j.raw(lead)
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
	// A terminal may obey the control characters U+0080 to U+009F too.
	for at := bytes.IndexByte(p, 0xc2); at >= 0; at = bytes.IndexByte(p, 0xc2) {
		if p[at+1] >= 0xa0 {
			j.escaped(p[:at+2])
		} else {
			j.escaped(p[:at])
			j.raw(`\u00`)
			j.hex(p[at+1 : at+2])
		}
		p = p[at+2:]
	}
	j.escaped(p)
	j.buf = append(j.buf, '"')
}

func (j *jsonBuffer) hex(p []byte) {
	for piece := range slices.Chunk(p, pieceBytes) {
		j.flushIfFull()
		j.buf = hex.AppendEncode(j.buf, piece)
	}
}

func (j *jsonBuffer) escaped(p []byte) {
	for len(p) > 0 {
		piece := p[:min(len(p), pieceBytes)]
		j.flushIfFull()
		j.buf, _ = appendEscaped(j.buf, piece)
		p = p[len(piece):]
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
