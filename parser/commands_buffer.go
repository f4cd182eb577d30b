package parser

import (
	"bytes"
	"io"
)

const (
	logBufferSize = 128 << 10
	logLookBack   = 4 << 10 // what is kept of the bytes already parsed, for streamBody
	longestHeader = len("$123456789012\r\n")
)

// A logBuffer slides over a log.
type logBuffer struct {
	src    io.Reader
	srcErr error // what ended it, just after buf
	buf    []byte
	pos    int
	base   int64 // offset of buf[0]
	header [longestHeader]byte
}

func (b *logBuffer) reset(src io.Reader, offset int64) {
	if b.buf == nil {
		b.buf = make([]byte, logBufferSize)
	}
	b.src, b.srcErr, b.buf, b.pos, b.base = src, nil, b.buf[:0], 0, offset
}

func (b *logBuffer) offset() int64 { return b.base + int64(b.pos) }

func (b *logBuffer) has(n int) bool { return len(b.buf)-b.pos >= n || b.fill() >= n }

// fill reads as much as fits, and returns the number of unread bytes.
func (b *logBuffer) fill() int {
	if b.srcErr == nil {
		from := max(b.pos-logLookBack, 0)
		b.buf, b.pos, b.base = b.buf[:copy(b.buf, b.buf[from:])], b.pos-from, b.base+int64(from)
	}
	for b.srcErr == nil && len(b.buf) < cap(b.buf) {
		var n int
		n, b.srcErr = b.src.Read(b.buf[len(b.buf):cap(b.buf)])
		b.buf = b.buf[:len(b.buf)+n]
	}
	return len(b.buf) - b.pos
}

func (b *logBuffer) rest() io.Reader { return resume(b.buf[b.pos:], b.src, b.srcErr) }

// resume returns the rest of an input of which too much was read, and which may have ended with err.
func resume(unread []byte, src io.Reader, err error) io.Reader {
	if err != nil {
		src = endedReader{err}
	}
	return io.MultiReader(bytes.NewReader(unread), src)
}

type endedReader struct{ err error }

func (r endedReader) Read([]byte) (int, error) { return 0, r.err }
