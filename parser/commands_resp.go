package parser

import (
	"bytes"
	"io"
	"math"
	"regexp"
)

const (
	logBufferSize = 128 << 10
	logLookBack   = 4 << 10 // what is kept of the bytes already parsed, for streamBody
	longestHeader = len("$123456789012\r\n")
)

var crlf = []byte("\r\n")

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

// readLength reads a line of the mark and a number.
func (r *CommandReader) readLength(mark byte) int64 {
	if !r.has(longestHeader) && r.pos == len(r.buf) {
		r.endEarly()
		return 0
	}
	line, n, i := r.buf[r.pos:min(r.pos+longestHeader, len(r.buf))], int64(0), 1
	for ; i < len(line) && line[i]-'0' <= 9; i++ {
		n = 10*n + int64(line[i]-'0')
	}
	if i+1 < len(line) && line[0] == mark && i > 1 && line[i] == '\r' && line[i+1] == '\n' && (mark == '$' || n <= math.MaxInt32) {
		r.pos += i + 2
		return n
	}
	r.refuseLength(mark, line, line[i:])
	return 0
}

func (r *CommandReader) refuseLength(mark byte, line, afterDigits []byte) {
	switch {
	case line[0] == 0:
		r.corrupt("there are zeros, as a crash of the machine can leave them")
	case line[0] != mark && mark == '*':
		r.corrupt("no command starts here")
	case line[0] != mark:
		r.corrupt("no argument starts here")
	case bytes.HasPrefix(afterDigits, []byte("\n")), bytes.HasPrefix(afterDigits, []byte("\r\r\n")):
		r.corrupt("its line endings were converted, as git and editors do to text")
	case len(line) < longestHeader && bytes.HasPrefix(crlf[:1], afterDigits):
		r.endEarly()
	default:
		r.corrupt("a length is no number")
	}
}

// takeBody moves past an argument that is at hand and ends as it should.
func (r *CommandReader) takeBody(size int64) (body []byte, ok bool) {
	rest := r.buf[r.pos:]
	if size+2 > int64(len(rest)) || rest[size] != '\r' || rest[size+1] != '\n' || r.unread == 0 {
		return nil, false
	}
	r.pos += int(size) + 2
	r.unread--
	return rest[:size], true
}

var commandStart = regexp.MustCompile(`\r\n\*[1-9]\d*\r\n\$\d+\r\n[A-Za-z][\w.-]*\r\n`)

// streamBody passes on an argument of any size, in pieces.
func (r *CommandReader) streamBody(size int64, take func([]byte)) {
	if r.err != nil {
		return
	}
	start := r.offset()
	for size > 0 && r.has(1) {
		piece := r.buf[r.pos:]
		piece = piece[:min(int64(len(piece)), size)]
		take(piece)
		r.pos, size = r.pos+len(piece), size-int64(len(piece))
	}
	r.has(len(crlf))
	switch rest := r.buf[r.pos:]; {
	case size == 0 && bytes.HasPrefix(rest, crlf):
		r.pos += len(crlf)
		r.unread--
	case !bytes.HasPrefix(crlf, rest):
		r.corrupt("an argument does not end where its length says")
	case r.srcErr == io.EOF && commandStart.Match(r.buf[max(start-r.base, 0):]): //nolint:errorlint // only a bare EOF is a clean end
		// A damaged length would otherwise pass for a cut, and lose all that follows.
		r.corrupt("the length of an argument runs over later commands, and past the end")
	default:
		r.endEarly()
	}
}
