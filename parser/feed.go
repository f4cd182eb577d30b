package parser

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/records"
)

const (
	chunkSize   = 640 << 10
	chunksAhead = 2
	maxCarried  = 256 << 10 // bytes of a record that can move to the next chunk
)

// A chunk is one read of the input. Its data sits after maxCarried spare bytes,
// which receive the unread end of the chunk before it.
type chunk struct {
	buf       []byte
	crcBefore uint64 // of all earlier chunks
	err       error  // what ended the input, just after this data
	users     atomic.Int32
}

func (c *chunk) data() []byte { return c.buf[maxCarried:] }

// A feed reads and checksums the input in chunks, on demand or ahead of it.
// It cannot know where the dump ends, so the Reader completes the checksum
// from the start of the last chunk.
type feed struct {
	src         io.Reader
	crc         uint64
	carried     []byte // the unread end of a chunk, on its way to the next
	wholeChunks bool   // wait for a full chunk, so that chunks end where they always do

	filled chan *chunk // when reading ahead
	ahead  atomic.Bool // that is still wanted
	stop   chan struct{}

	mutex sync.Mutex // guards free
	free  []*chunk
}

// readAhead starts or stops that. Chunks that have been read still come first.
func (f *feed) readAhead(wanted bool) {
	if f.ahead.Store(wanted); !wanted || f.filled != nil {
		return
	}
	filled, stop := make(chan *chunk, chunksAhead), make(chan struct{})
	f.filled, f.stop = filled, stop
	go func() {
		defer close(filled)
		for ended := false; !ended && f.ahead.Load(); {
			c := f.read(chunkSize)
			ended = c.err != nil
			select {
			case <-stop:
				return
			case filled <- c:
			}
		}
	}()
}

func (f *feed) read(atLeast int) *chunk {
	c := f.newChunk()
	buf, size, stalls := c.buf[:maxCarried+chunkSize], maxCarried, 0
	for c.err = nil; c.err == nil && size < maxCarried+atLeast; {
		var n int
		n, c.err = f.src.Read(buf[size:len(buf):len(buf)])
		size += n
		if n > 0 {
			stalls = 0
		} else if stalls++; stalls == 100 && c.err == nil {
			c.err = io.ErrNoProgress
		}
	}
	c.buf, c.crcBefore = buf[:size], f.crc
	f.crc = crc64.Update(f.crc, c.data())
	c.users.Store(1)
	return c
}

func (f *feed) next() *chunk {
	if f.filled != nil {
		if c, ok := <-f.filled; ok {
			return c
		}
		f.filled = nil
	}
	if f.wholeChunks {
		return f.read(chunkSize)
	}
	return f.read(1)
}

func (f *feed) newChunk() *chunk {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.free) == 0 {
		return &chunk{buf: make([]byte, maxCarried+chunkSize+2*records.Slack)}
	}
	c := f.free[len(f.free)-1]
	f.free = f.free[:len(f.free)-1]
	return c
}

func (f *feed) release(c *chunk) {
	if c.users.Add(-1) == 0 {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.free = append(f.free, c)
	}
}

func (f *feed) close() {
	if f.stop != nil {
		close(f.stop)
	}
}

// nextChunk slides the file's window onto the next chunk, and reports whether
// there was one.
func (r *Reader) nextChunk() bool {
	for r.err == nil && (r.chunk == nil || r.chunk.err == nil) {
		// The chunk goes back first, so that one is enough when reading on demand.
		unread := append(r.feed.carried[:0], r.file.buf[r.file.pos:]...)
		if r.feed.carried = unread; r.chunk != nil {
			r.feed.release(r.chunk)
		}
		// While workers keep both of two cores busy, it is quicker for each to read the chunk that it will work on.
		r.feed.readAhead(r.options.ReadAhead && (!r.gaveRun || runtime.GOMAXPROCS(0) > 2))
		next := r.feed.next()
		r.base += int64(r.file.pos)
		r.file.buf, r.file.pos = next.buf[maxCarried-len(unread):], 0
		copy(r.file.buf, unread)
		r.chunk, r.gaveRun = next, false
		if len(next.data()) > 0 {
			return true
		}
	}
	return false
}

func (r *Reader) refillFile(int) bool {
	if r.skimming && r.err == nil {
		r.err = errWindowEnd
	}
	if r.nextChunk() {
		return true
	}
	if r.err == nil {
		r.failAtEnd(r.base+int64(len(r.file.buf)), r.chunk.err)
	}
	return false
}

func (r *Reader) failAtEnd(offset int64, cause error) {
	if cause == io.EOF { //nolint:errorlint // Readers return io.EOF itself.
		cause = errCutShort
	}
	r.failAt(offset, cause)
}

func (r *Reader) offset() int64 { return r.base + int64(r.file.pos) }

// crcSoFar returns the checksum of all that has been parsed.
func (r *Reader) crcSoFar() uint64 {
	data, unread := r.chunk.data(), len(r.file.buf)-r.file.pos
	return crc64.Update(r.chunk.crcBefore, data[:len(data)-unread])
}
