package traffic

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdblens/rdblens/internal/lists"
)

// A server writes each command as
//
//	1798910898.398531 [0 127.0.0.1:50312] "SET" "a \"key\"\n" "\xff"
//
// where the client may also be [::1]:50312, unix:/run/redis.sock or lua. Line
// breaks and other control bytes are always escaped.

// The limits of one line, past which it is counted as unreadable. Values have none.
const (
	maxLineKeyBytes  = 16 << 20 // of key names
	maxLineArguments = 1 << 21  // of a command that takes any number of keys
)

const (
	opening       = "OK"
	bufferSize    = 64 << 10
	longestHeader = 512
	longestName   = 64 // of a command
	longestWord   = 12 // of an option or number; longer than any that is looked for
)

type lineType int

const (
	commandLine lineType = iota
	blankLine            // or nothing, at the end
	openingLine          // the OK that a capture starts with
	cutLine              // a command that stops short, at the end or where the next capture's OK is joined on
	unreadableLine
)

// A call is a command as MONITOR or an append-only file logged it.
type call struct {
	change        // of a call in an append-only file
	micros  int64 // or 0 if unknown
	db      int
	client  []byte
	command *command // nil if the table lacks it
	args    arguments
}

// A captureReader parses MONITOR lines of any length through a fixed buffer.
type captureReader struct {
	src     io.Reader
	storage []byte
	unread  []byte
	err     error // that ended the input

	commands *commandSet
	line     int64 // the number of the line last read
	call     call
}

func newCaptureReader(src io.Reader) *captureReader {
	text := transform.NewReader(bufio.NewReaderSize(src, bufferSize), unicode.BOMOverride(transform.Nop))
	storage := make([]byte, bufferSize)
	return &captureReader{src: text, storage: storage, unread: storage[len(opening):len(opening)], commands: knownCommands()}
}

// has reports whether n more bytes are at hand, reading them if need be.
func (r *captureReader) has(n int) bool { return len(r.unread) >= n || r.refill(n) }

func (r *captureReader) refill(n int) bool {
	for len(r.unread) < n && r.err == nil {
		from := r.position() - len(opening) // abandonLine looks back this far
		kept := copy(r.storage, r.storage[from:r.position()+len(r.unread)])
		var added int
		added, r.err = r.src.Read(r.storage[kept:])
		r.unread = r.storage[len(opening) : kept+added]
	}
	return len(r.unread) >= n
}

func (r *captureReader) position() int { return cap(r.storage) - cap(r.unread) }

func (r *captureReader) skip(prefix string) bool {
	if !r.has(len(prefix)) || string(r.unread[:len(prefix)]) != prefix {
		return false
	}
	r.unread = r.unread[len(prefix):]
	return true
}

func (r *captureReader) skipSpaces() {
	for r.has(1) && (r.unread[0] == ' ' || r.unread[0] == '\t') {
		r.unread = r.unread[1:]
	}
}

// endLine moves past a line ending, or reports that something else comes first.
func (r *captureReader) endLine() bool {
	r.skipSpaces()
	if !r.has(1) {
		return true
	}
	returned := false
	for r.skip("\r") {
		returned = true
	}
	return r.skip("\n") || returned
}

// next reads a line. If that is a commandLine, r.call describes it.
func (r *captureReader) next() lineType {
	r.line++
	r.skip("\ufeff") // of a capture that was appended to another
	if r.endLine() {
		return blankLine
	}
	r.skip("+") // redis-cli drops it; nc and telnet do not
	if r.skip(opening) {
		if r.endLine() {
			return openingLine
		}
		return r.abandonLine(false)
	}
	begun := r.has(1) && r.unread[0]-'0' <= 9
	if r.readHeader() && r.readArguments() {
		return commandLine
	}
	return r.abandonLine(begun)
}

// abandonLine skips the rest of a line that cannot be read.
func (r *captureReader) abandonLine(begun bool) lineType {
	for r.has(1) {
		if end := bytes.IndexAny(r.unread, "\r\n"); end >= 0 {
			r.unread = r.unread[end:]
			reopened := bytes.HasSuffix(r.storage[:r.position()], []byte(opening))
			if r.endLine(); begun && reopened {
				return cutLine
			}
			return unreadableLine
		}
		r.unread = r.unread[len(r.unread):]
	}
	if begun {
		return cutLine
	}
	return unreadableLine
}

func (r *captureReader) readHeader() bool {
	r.has(longestHeader)
	head := lists.Head(r.unread, longestHeader)
	seconds, rest := leadingNumber(head, 12)
	if len(rest) == len(head) || len(rest) == 0 || rest[0] != '.' {
		return false
	}
	micros, afterTime := leadingNumber(rest[1:], 6)
	if len(rest)-len(afterTime) != len(".000000") || !bytes.HasPrefix(afterTime, []byte(" [")) {
		return false
	}
	db, rest := leadingNumber(afterTime[2:], 9)
	quote := bytes.IndexByte(rest, '"')
	if len(rest) == len(afterTime)-2 || quote < len(" c] ") || rest[0] != ' ' || string(rest[quote-2:quote]) != "] " {
		return false
	}
	client := rest[1 : quote-2]
	// A bracket after a space opens another header: the line was cut, and the next one joined on.
	for i, c := range client {
		if c < ' ' || c == '[' && i > 0 && client[i-1] == ' ' {
			return false
		}
	}
	c := &r.call
	c.micros, c.db, c.client = seconds*1e6+micros, int(db), append(c.client[:0], client...)
	r.unread = r.unread[len(head)-len(rest)+quote:]
	return true
}

func (r *captureReader) readArguments() bool {
	c, args := &r.call, &r.call.args
	args.reset()
	if !r.readArgument(longestName) {
		return false
	}
	c.command = r.commands.byName[string(upperCase(args.at(0)))]
	for r.skip(" ") && r.has(1) && r.unread[0] == '"' {
		var ok bool
		switch {
		case c.command == nil || args.count > c.command.lastNeeded:
			ok = r.readQuoted(0)
			args.count++
		case args.count == 1 && c.command.subcommands != nil:
			if ok = r.readArgument(longestName); ok {
				c.command = c.command.subcommands[string(upperCase(args.at(1)))]
			}
		case c.command.mayBeKey(args):
			ok = r.readArgument(maxLineKeyBytes + 1 - len(args.text))
		default:
			ok = r.readArgument(longestWord)
		}
		if !ok || len(args.text) > maxLineKeyBytes || len(args.ends) > maxLineArguments {
			return false
		}
	}
	return r.endLine()
}

func (r *captureReader) readArgument(keep int) bool {
	args := &r.call.args
	ok := r.readQuoted(keep)
	args.ends = append(args.ends, int32(len(args.text)))
	args.count++
	return ok
}

var endsPlainText = [256]bool{'"': true, '\\': true, '\n': true, '\r': true}

// readQuoted reads a string from its opening quote, and adds up to keep bytes of it to the arguments' text.
func (r *captureReader) readQuoted(keep int) bool {
	args := &r.call.args
	full := len(args.text) + keep
	for r.unread = r.unread[1:]; r.has(1); {
		unread, plain := r.unread, 0
		for plain < len(unread) && !endsPlainText[unread[plain]] {
			plain++
		}
		args.text = append(args.text, unread[:min(plain, full-len(args.text))]...)
		if r.unread = unread[plain:]; plain == len(unread) {
			continue
		}
		if unread[plain] == '"' {
			r.unread = r.unread[1:]
			return true
		}
		c, ok := r.readEscape()
		if !ok {
			break
		}
		if len(args.text) < full {
			args.text = append(args.text, c)
		}
	}
	return false
}

func (r *captureReader) readEscape() (byte, bool) {
	if !r.has(2) || r.unread[0] != '\\' {
		return 0, false
	}
	if i := strings.IndexByte(`"\nrtab`, r.unread[1]); i >= 0 {
		r.unread = r.unread[2:]
		return "\"\\\n\r\t\a\b"[i], true
	}
	var c [1]byte
	if r.unread[1] != 'x' || !r.has(4) {
		return 0, false
	}
	if _, err := hex.Decode(c[:], r.unread[2:4]); err != nil {
		return 0, false
	}
	r.unread = r.unread[4:]
	return c[0], true
}
