package parser

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rdblens/rdblens/keyname"
)

// The causes of an [Error], for [errors.Is]. A dump that ends early gives
// [io.ErrUnexpectedEOF], and an error of the underlying reader is passed on.
var (
	ErrNotDump      = errors.New("not an RDB dump")
	ErrUnsupported  = errors.New("unsupported")
	ErrCorrupt      = errors.New("corrupt")
	ErrChecksum     = errors.New("checksum mismatch")
	ErrTrailingData = errors.New("data after the end of the dump")
	ErrLimit        = errors.New("over a limit")

	errCutShort = fmt.Errorf("cut short: %w", io.ErrUnexpectedEOF)
)

// The limits, past which a dump is refused with [ErrLimit].
const (
	MaxKeyLength     = 16 << 20
	MaxDB            = 1<<20 - 1
	MaxTemplateBytes = 32 << 20 // of all hash templates together
)

// An Error says where and why a dump could not be read. Only Key and LastKey
// hold text from the dump.
type Error struct {
	Err     error
	Offset  int64 // of the fault, or of the compressed data that holds it
	DB      int
	Key     []byte // the key whose value was being read, or nil
	LastKey []byte // the last key that was read whole, or nil
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%v, at offset %d", e.Err, e.Offset)
	if e.Key != nil {
		text += ", in key " + excerpt(e.Key)
	}
	if e.LastKey == nil {
		return text + "; no key was read"
	}
	return text + "; last good key: " + excerpt(e.LastKey)
}

func (e *Error) Unwrap() error { return e.Err }

func excerpt(key []byte) string {
	const most = 200
	if len(key) > most {
		return keyname.Display(string(key[:most])) + "..."
	}
	return keyname.Display(string(key))
}

func (r *Reader) corrupt(format string, args ...any) {
	r.fail(fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...)))
}

func (r *Reader) fail(cause error) { r.failAt(r.faultOffset(), cause) }

// failAt records the first error. Reads then return zeros or stale bytes, so
// loops check r.err, and nothing is passed to the caller without checking it.
func (r *Reader) failAt(offset int64, cause error) {
	if r.err != nil {
		return
	}
	if r.info.Newer && errors.Is(cause, ErrCorrupt) {
		cause = fmt.Errorf("%w: RDB version %d is newer than any that is known, and it is damaged or holds something new (%s)",
			ErrUnsupported, r.info.RDBVersion, cause.Error())
	}
	failure := &Error{Err: cause, Offset: offset, DB: r.entry.DB}
	if r.valuePending {
		failure.Key = append([]byte{}, r.entry.Key...)
	}
	failure.LastKey = bytes.Clone(r.lastKey)
	r.err = failure
}
