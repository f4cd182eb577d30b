package parser

import (
	"bytes"
	"io"
	"math"
	"regexp"
	"strconv"
)

var crlf = []byte("\r\n")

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

// AppendArgument reads the command's next argument, and appends up to keep of
// its bytes to dst. It appends nothing if none is left.
func (r *CommandReader) AppendArgument(dst []byte, keep int) []byte {
	if r.unread == 0 {
		return dst
	}
	size := r.readLength('$')
	// Most arguments are at hand whole, and end as they should.
	if rest := r.buf[r.pos:]; r.unread > 0 && size+2 <= int64(len(rest)) && rest[size] == '\r' && rest[size+1] == '\n' {
		r.pos += int(size) + 2
		r.unread--
		return append(dst, rest[:min(int(size), keep)]...)
	}
	r.streamBody(size, func(piece []byte) {
		piece = piece[:min(len(piece), keep)]
		dst, keep = append(dst, piece...), keep-len(piece)
	})
	return dst
}

// CopyArguments writes the arguments that are left to w, as RESP bulk strings.
// It leaves write errors for w to keep, as a [bufio.Writer] does.
func (r *CommandReader) CopyArguments(w io.Writer) {
	write := func(piece []byte) { _, _ = w.Write(piece) }
	for r.unread > 0 {
		size := r.readLength('$')
		write(append(strconv.AppendInt(append(r.header[:0], '$'), size, 10), crlf...))
		r.streamBody(size, write)
		write(crlf)
	}
}

// Finish skips the arguments that are left, and returns nil if the command was
// whole. Its errors are those of [CommandReader.Next].
func (r *CommandReader) Finish() error {
	for r.unread > 0 {
		r.AppendArgument(nil, 0)
	}
	return r.err
}
