package export

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/spill"
)

const blockBytes = 256 << 10

// errChanged is the cause of a failure to read a dump a second time.
var errChanged = errors.New("the file changed while it was being read; work on a copy")

// A recording is what the first pass saw of a dump.
type recording struct {
	size    int64
	hashes  []uint64    // of each block
	spool   *spill.File // holds the bytes, if the input cannot be opened again
	spoolAt int64
}

// record returns a reader of src that fills in the recording.
func (rec *recording) record(src io.Reader) *blockReader {
	return &blockReader{next: func(buf []byte) ([]byte, error) {
		n, err := fill(src, buf)
		rec.size += int64(n)
		rec.hashes = append(rec.hashes, xxh3.Hash(buf[:n]))
		if rec.spool != nil {
			rec.spool.Append(buf[:n])
		}
		return buf[:n], err
	}}
}

// verify returns a reader that gives no byte of src unless it was recorded.
func (rec *recording) verify(src io.Reader) *blockReader {
	hashes, left := rec.hashes, rec.size
	return &blockReader{next: func(buf []byte) ([]byte, error) {
		if left == 0 {
			return nil, io.EOF
		}
		buf = buf[:min(left, blockBytes)]
		if n, err := fill(src, buf); n < len(buf) && !errors.Is(err, io.EOF) {
			return nil, err
		} else if xxh3.Hash(buf[:n]) != hashes[0] {
			return nil, errChanged
		}
		hashes, left = hashes[1:], left-int64(len(buf))
		return buf, nil
	}}
}

// fill is io.ReadFull, but keeps the reader's own error.
func fill(src io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = src.Read(buf[n:])
		n += more
	}
	return n, err
}

// A blockReader serves whole blocks. A parser that reads ahead may still be at
// it when a pass ends, so close waits for that read and refuses any more.
type blockReader struct {
	next   func(buf []byte) ([]byte, error)
	mu     sync.Mutex
	buf    []byte
	unread []byte
	err    error
}

func (b *blockReader) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.unread) == 0 {
		if b.err != nil {
			return 0, b.err
		}
		if b.buf == nil {
			b.buf = make([]byte, blockBytes)
		}
		b.unread, b.err = b.next(b.buf)
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *blockReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unread, b.err = nil, os.ErrClosed
}
