package parser

import (
	"fmt"
	"io"
)

// An append-only file is an optional snapshot, which is a whole dump, and then
// commands and annotations:
//
//	#TS:1799080550 CRLF
//	*2 CRLF $3 CRLF DEL CRLF $5 CRLF mykey CRLF
//
// From Redis 7 on, it is several such files: a base, and logs of later writes.

// A LogPart is one file of an append-only file.
type LogPart struct {
	io.Reader
	Base bool // a manifest lists it as the base
}

// A Snapshot is the dump that a [LogPart] opens with.
type Snapshot struct {
	Info
	Size int64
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
	r.earlierLogs, r.isBase, r.err, r.command.DB, r.soundUpTo = r.Position(), part.Base, nil, 0, 0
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
	r.soundUpTo = dump.offset()
	r.reset(resume(dump.file.buf[dump.file.pos:], dump.feed.src, dump.chunk.err), r.soundUpTo)
	return &Snapshot{dump.info, r.soundUpTo}, nil
}

// Position returns how far the log has been read.
func (r *CommandReader) Position() int64 { return r.positionOf(r.offset()) }

func (r *CommandReader) positionOf(offset int64) int64 {
	if r.isBase {
		return 0
	}
	return r.earlierLogs + offset
}
