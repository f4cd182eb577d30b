package parser

import (
	"errors"
	"fmt"
	"io"
)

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

// endPart is for input that ends between two commands.
func (r *CommandReader) endPart() {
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
		r.cut, r.err = &Cut{r.positionOf(r.soundUpTo), r.offset() - r.soundUpTo}, io.EOF
	}
	r.unread = 0
}

func (r *CommandReader) corrupt(what string) { r.fail(fmt.Errorf("%w: %s", ErrCorrupt, what)) }

func (r *CommandReader) fail(cause error) {
	if r.unread = 0; r.err != nil {
		return
	}
	failure := &LogError{Err: cause, Offset: r.offset(), Position: r.positionOf(r.soundUpTo)}
	if r.err = failure; r.isBase {
		failure.Position = Absent
	}
}

// Err returns the error that has stuck, if any.
func (r *CommandReader) Err() error { return r.err }

// Cut returns nil unless the log has proved to be cut short. The commands that
// were returned from that position on are ones that a server would not load.
func (r *CommandReader) Cut() *Cut { return r.cut }

// ErrNotLog is the cause of a [LogError] for input that is no append-only file.
var ErrNotLog = errors.New("not an append-only file")
