package parser

import (
	"io"

	"github.com/rdblens/rdblens/internal/crc64"
)

const (
	chunkSize   = 256 << 10
	chunksAhead = 12
)

// A chunk is one read of the input. Its data sits after maxPeek spare bytes,
// which receive the unread end of the chunk before it.
type chunk struct {
	buf       []byte
	crcBefore uint64 // of all earlier chunks
	err       error  // what ended the input, just after this data
}

func (c *chunk) data() []byte { return c.buf[maxPeek:] }

// A feed reads and checksums the input in chunks, on demand or ahead of it.
// It cannot know where the dump ends, so the Reader completes the checksum
// from the start of the last chunk.
type feed struct {
	src io.Reader
	crc uint64

	spare  *chunk      // when reading on demand
	filled chan *chunk // when reading ahead
	free   chan *chunk
	stop   chan struct{}
}

func (f *feed) readAhead() {
	f.filled, f.free, f.stop = make(chan *chunk, chunksAhead), make(chan *chunk, chunksAhead), make(chan struct{})
	for range chunksAhead {
		f.free <- new(chunk)
	}
	stop := f.stop // Close clears the field
	go func() {
		for {
			select {
			case <-stop:
				return
			case c := <-f.free:
				f.read(c, chunkSize/2)
				ended := c.err != nil
				f.filled <- c
				if ended {
					return
				}
			}
		}
	}()
}

func (f *feed) read(c *chunk, atLeast int) {
	if c.buf == nil {
		c.buf = make([]byte, maxPeek+chunkSize)
	}
	buf, size, stalls := c.buf[:maxPeek+chunkSize], maxPeek, 0
	for c.err = nil; c.err == nil && size < maxPeek+atLeast; {
		var n int
		n, c.err = f.src.Read(buf[size:])
		size += n
		if n > 0 {
			stalls = 0
		} else if stalls++; stalls == 100 && c.err == nil {
			c.err = io.ErrNoProgress
		}
	}
	c.buf, c.crcBefore = buf[:size], f.crc
	f.crc = crc64.Update(f.crc, c.data())
}

func (f *feed) next() *chunk {
	if f.filled != nil {
		return <-f.filled
	}
	c := f.spare
	if c == nil {
		c = new(chunk)
	}
	f.read(c, 1)
	return c
}

func (f *feed) release(c *chunk) {
	if f.free != nil {
		f.free <- c
	} else {
		f.spare = c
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
		next, unread := r.feed.next(), r.file.buf[r.file.pos:]
		r.base += int64(r.file.pos)
		r.file.buf, r.file.pos = next.buf[maxPeek-len(unread):], 0
		copy(r.file.buf, unread)
		if r.chunk != nil {
			r.feed.release(r.chunk)
		}
		r.chunk = next
		if len(next.data()) > 0 {
			return true
		}
	}
	return false
}

func (r *Reader) refillFile(int) bool {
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
