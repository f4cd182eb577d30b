package spill

import "io"

// blockSize is how much of each bucket is held in memory.
const blockSize = 16 << 10

// Buckets are numbered streams of bytes that share one temporary file. The zero
// value is empty. Reads may overlap each other, but not an Append.
type Buckets struct {
	file    File
	buckets []bucket
}

type bucket struct {
	file   *File
	blocks []int64 // their offsets in the file
	tail   []byte
}

// Append adds p to the end of a bucket.
func (b *Buckets) Append(number int, p []byte) {
	for number >= len(b.buckets) {
		b.buckets = append(b.buckets, bucket{file: &b.file})
	}
	to := &b.buckets[number]
	for len(p) > cap(to.tail)-len(to.tail) {
		if cap(to.tail) < blockSize { // append would overshoot
			to.tail = append(make([]byte, 0, max(4*cap(to.tail), blockSize>>6)), to.tail...)
			continue
		}
		room := blockSize - len(to.tail)
		to.blocks = append(to.blocks, b.file.size)
		b.file.Append(append(to.tail, p[:room]...))
		to.tail, p = to.tail[:0], p[room:]
	}
	to.tail = append(to.tail, p...)
}

// Size returns the number of bytes in a bucket.
func (b *Buckets) Size(number int) int64 {
	if number >= len(b.buckets) {
		return 0
	}
	return int64(len(b.buckets[number].blocks))*blockSize + int64(len(b.buckets[number].tail))
}

// Reader returns a reader of all that is in a bucket.
func (b *Buckets) Reader(number int) *io.SectionReader {
	if number >= len(b.buckets) {
		return io.NewSectionReader(&bucket{}, 0, 0)
	}
	return io.NewSectionReader(&b.buckets[number], 0, b.Size(number))
}

// ReadAt is only asked for bytes that the bucket has.
func (b *bucket) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		block, start := int((offset+int64(n))/blockSize), int((offset+int64(n))%blockSize)
		if block >= len(b.blocks) {
			return n + copy(p[n:], b.tail[int64(n)+offset-int64(len(b.blocks))*blockSize:]), nil
		}
		var read int
		read, err = b.file.ReadAt(p[n:min(len(p), n+blockSize-start)], b.blocks[block]+int64(start))
		n += read
	}
	return n, err
}

// Err returns the first failure to write or read.
func (b *Buckets) Err() error { return b.file.Err() }

// Close removes the file.
func (b *Buckets) Close() { b.file.Close() }
