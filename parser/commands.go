package parser

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// An append-only file is an optional snapshot, which is a whole dump, and then
// commands and annotations:
//
//	#TS:1799080550 CRLF
//	*2 CRLF $3 CRLF DEL CRLF $5 CRLF mykey CRLF
//
// From Redis 7 on, it is several such files: a base, and logs of later writes.

// ErrNotLog is the cause of a [LogError] for input that is no append-only file.
var ErrNotLog = errors.New("not an append-only file")

// A LogPart is one file of an append-only file.
type LogPart struct {
	io.Reader
	Name string
	Base bool // a manifest lists it as the base
}

// A Snapshot is the dump that a [LogPart] opens with.
type Snapshot struct {
	Info
	Size int64
}

// A Command is a logged command, without its arguments.
//
// A position counts bytes from the start of a single file or, where there is a
// manifest, through its logs in order. All of a manifest's base is at position 0.
type Command struct {
	Name      []byte // in upper case, and cut to 64 bytes
	LowerCase bool   // it was logged with lower-case letters, which only clients send
	Arguments int    // after the name
	DB        int
	Time      int64 // Unix seconds of the last timestamp before it, or 0
	Position  int64
	Queued    bool // it is a MULTI, or comes between one and its EXEC
}

// A Cut is the end of a log that stops within a command or transaction, as a crash leaves it.
type Cut struct {
	Position int64 `json:"position"` // where the last whole one ends
	Bytes    int64 `json:"bytes"`    // after that
}

// A LogError says where and why an append-only file could not be read. It quotes no argument.
type LogError struct {
	Err      error
	Offset   int64 // of the fault, in its file
	Position int64 // up to which the log is sound, or Absent in a base
}

func (e *LogError) Error() string {
	if e.Position == Absent {
		return fmt.Sprintf("%v, at offset %d", e.Err, e.Offset)
	}
	return fmt.Sprintf("%v, at offset %d; the log is sound up to position %d", e.Err, e.Offset, e.Position)
}

func (e *LogError) Unwrap() error { return e.Err }

// A CommandReader returns the commands of an append-only file, in constant
// memory whatever their size. The zero value is ready for [CommandReader.Open].
// Its first error sticks.
type CommandReader struct {
	// OnKey and OnRecord, if set, receive the contents of a snapshot.
	OnKey    func(*Entry)
	OnRecord func(*Record)

	logBuffer
	err     error
	isBase  bool
	earlier int64 // bytes of the logs before this one
	cut     *Cut

	command Command
	name    [64]byte
	unread  int   // arguments of the command
	sound   int64 // offset of the open transaction, or else of the command
}

// Open starts on the next part, once [CommandReader.Next] has returned io.EOF
// for the one before. It reads and verifies the part's snapshot, and returns nil
// if there is none. A damaged snapshot gives an [*Error].
func (r *CommandReader) Open(part LogPart) (*Snapshot, error) {
	if r.cut != nil {
		r.err = nil
		r.fail(fmt.Errorf("%w: the log before this one is cut short", ErrCorrupt))
	}
	if r.err != nil && r.err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		return nil, r.err
	}
	first := r.src == nil
	r.earlier, r.isBase, r.err, r.command.DB, r.sound = r.Position(), part.Base, nil, 0, 0
	r.reset(part.Reader, 0)
	r.fill()
	switch head := r.buf; {
	case len(head) == 0, head[0] == '*', head[0] == '#':
		return nil, nil
	case first && opensLikeDump(head[:min(len(head), len(MagicRedis))]):
		return r.readSnapshot()
	case first && !part.Base:
		r.err = fmt.Errorf("%w: %s", ErrNotLog, describeStart(head[:min(len(head), headerSize)]))
	}
	return nil, r.err
}

func (r *CommandReader) readSnapshot() (*Snapshot, error) {
	dump := NewReaderOptions(r.rest(), Options{OnRecord: r.OnRecord})
	dump.isPreamble = true
	entry, err := dump.Next()
	for ; err == nil; entry, err = dump.Next() {
		if r.OnKey != nil {
			r.OnKey(entry)
		}
	}
	if err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		r.err = err
		return nil, err
	}
	r.sound = dump.offset()
	r.reset(resume(dump.file.buf[dump.file.pos:], dump.feed.src, dump.chunk.err), r.sound)
	return &Snapshot{dump.info, r.sound}, nil
}

// Position returns how far the log has been read.
func (r *CommandReader) Position() int64 { return r.positionOf(r.offset()) }

func (r *CommandReader) positionOf(offset int64) int64 {
	if r.isBase {
		return 0
	}
	return r.earlier + offset
}

// Time returns the last timestamp that was read, in Unix seconds, or 0.
func (r *CommandReader) Time() int64 { return r.command.Time }

// Err returns the error that has stuck, if any.
func (r *CommandReader) Err() error { return r.err }

// Cut returns nil unless the log has proved to be cut short. The commands that
// were returned from that position on are ones that a server would not load.
func (r *CommandReader) Cut() *Cut { return r.cut }

// Next returns the next command, which is valid until the next call. It is only
// known to be whole once [CommandReader.Finish] succeeds. The error is io.EOF at
// the end of the part, even if that is cut short, and otherwise a [*LogError].
//
// The argument of SELECT is not offered: it is the command's DB.
func (r *CommandReader) Next() (*Command, error) {
	if r.unread > 0 {
		_ = r.Finish() // its error sticks
	}
	c := &r.command
	for r.err == nil {
		if !r.command.Queued {
			r.sound = r.offset()
		}
		switch {
		case !r.has(1):
			r.end()
		case r.buf[r.pos] == '#':
			r.readAnnotation()
		default:
			c.Position = r.Position()
			if r.readName(); r.err == nil {
				return c, nil
			}
		}
	}
	return nil, r.err
}

func (r *CommandReader) readName() {
	c := &r.command
	if r.unread = int(r.readLength('*')); r.unread == 0 {
		r.corrupt("a command is empty")
	}
	c.Name, c.LowerCase = r.AppendArgument(r.name[:0], len(r.name)), false
	for i, letter := range c.Name {
		if letter-'a' < 26 {
			c.Name[i], c.LowerCase = letter-'a'+'A', true
		}
	}
	switch string(c.Name) {
	case "SELECT":
		var text [20]byte
		db, err := strconv.ParseUint(string(r.AppendArgument(text[:0], len(text))), 10, 32)
		if c.DB = int(db); err != nil || db > MaxDB {
			r.corrupt("SELECT names no database")
		}
	case "MULTI":
		if r.command.Queued {
			r.corrupt("a transaction has no EXEC")
		}
		r.command.Queued = true
	case "EXEC":
		if !r.command.Queued {
			r.corrupt("an EXEC has no MULTI")
		}
		r.command.Queued = false
	}
	c.Arguments = r.unread
}

func (r *CommandReader) readAnnotation() {
	const longest, year10000 = 1024, 253402300800
	whole := r.has(longest)
	line, _, ended := bytes.Cut(r.buf[r.pos:min(r.pos+longest, len(r.buf))], []byte("\n"))
	if !ended && whole {
		r.corrupt("an annotation does not end")
		return
	} else if !ended {
		r.endEarly()
		return
	}
	if digits, ok := bytes.CutPrefix(line, []byte("#TS:")); ok {
		seconds, err := strconv.ParseInt(string(bytes.TrimSuffix(digits, []byte("\r"))), 10, 64)
		if err != nil || seconds <= 0 || seconds >= year10000 {
			r.corrupt("a timestamp is no time")
			return
		}
		r.command.Time = seconds
	}
	r.pos += len(line) + 1
}

// AppendArgument reads the command's next argument, and appends up to keep of
// its bytes to dst. It appends nothing if none is left.
func (r *CommandReader) AppendArgument(dst []byte, keep int) []byte {
	if r.unread == 0 {
		return dst
	}
	size := r.readLength('$')
	if body, ok := r.takeBody(size); ok {
		return append(dst, body[:min(len(body), keep)]...)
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
		size := r.readLength('$')
		if _, ok := r.takeBody(size); !ok {
			r.streamBody(size, func([]byte) {})
		}
	}
	return r.err
}

func (r *CommandReader) end() {
	if r.command.Queued || r.srcErr != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		r.endEarly()
	} else {
		r.err = io.EOF
	}
}

// endEarly is for input that ends within a command or transaction.
func (r *CommandReader) endEarly() {
	switch r.pos = len(r.buf); {
	case r.err != nil:
	case r.srcErr != io.EOF: //nolint:errorlint // only a bare EOF is a clean end
		r.fail(r.srcErr)
	case r.isBase: // which was whole before a manifest named it
		r.fail(errCutShort)
	default:
		r.cut, r.err = &Cut{r.positionOf(r.sound), r.offset() - r.sound}, io.EOF
	}
	r.unread = 0
}

func (r *CommandReader) corrupt(what string) { r.fail(fmt.Errorf("%w: %s", ErrCorrupt, what)) }

func (r *CommandReader) fail(cause error) {
	if r.unread = 0; r.err != nil {
		return
	}
	failure := &LogError{Err: cause, Offset: r.offset(), Position: r.positionOf(r.sound)}
	if r.err = failure; r.isBase {
		failure.Position = Absent
	}
}
