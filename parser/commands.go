package parser

import (
	"bytes"
	"strconv"
)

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

// A CommandReader returns the commands of an append-only file, in constant
// memory whatever their size. The zero value is ready for [CommandReader.Open].
// Its first error sticks.
type CommandReader struct {
	// OnKey and OnRecord, if set, receive the contents of a snapshot.
	OnKey    func(*Entry)
	OnRecord func(*Record)

	logBuffer
	err         error
	isBase      bool
	earlierLogs int64 // their bytes
	cut         *Cut

	command   Command
	name      [64]byte
	unread    int   // arguments of the command
	soundUpTo int64 // offset of the open transaction, or else of the command
}

// Time returns the last timestamp that was read, in Unix seconds, or 0.
func (r *CommandReader) Time() int64 { return r.command.Time }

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
			r.soundUpTo = r.offset()
		}
		switch {
		case !r.has(1):
			r.endPart()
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
