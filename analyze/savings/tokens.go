package savings

import (
	"io"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/parser"
)

// A token is a hash of something that keys may share: a value, or the hash that they would be bucketed in.
// A sample cannot count distinct tokens. But each has exactly one last key in the dump, and a sample can
// count those. So each sampled key learns how many later keys have its tokens.
type token uint64

// The tokens of a key.
const (
	sameValue  = iota
	sameBucket // the first of bucketSizes
	tokensEach = sameBucket + len(bucketSizes)
)

// A tokenCount counts the keys with one token, for as long as a sampled key has it.
type tokenCount struct {
	token    token
	keys     int64
	sampled  int
	lastName []byte // of a key with the same value
}

// laterKeys are those that have a token after one sampled key.
type laterKeys struct {
	*tokenCount
	before int64
}

func (l laterKeys) count() int64 { return l.keys - l.before }

// tokenCounts are those of one dump.
type tokenCounts map[token]*tokenCount

func (t tokenCounts) count(id token, which int, name []byte) {
	if c := t[id]; c != nil {
		if c.keys++; which == sameValue {
			c.lastName = append(c.lastName[:0], lists.Head(name, shape.MaxBytes)...)
		}
	}
}

// follow starts to count the keys that come after a sampled one.
func (t tokenCounts) follow(id token) laterKeys {
	c := t[id]
	if c == nil {
		c = &tokenCount{token: id}
		t[id] = c
	}
	c.sampled++
	return laterKeys{c, c.keys}
}

// release stops counting the tokens of a key that leaves the sample, unless another sampled key has them.
func (t tokenCounts) release(k *key) {
	for _, later := range k.later {
		if later.tokenCount != nil {
			if later.sampled--; later.sampled == 0 {
				delete(t, later.token)
			}
		}
	}
}

// hash returns a hash of the whole string that is key i of a batch.
func (v *valueReader) hash(b *scan.Batch, i int) uint64 {
	if r, _, ok := b.Reread(i); ok {
		_ = r.ReadValue(&v.hasher) // damage in compressed bytes, which sizing does not see, just ends the string
	}
	return v.hasher.sum
}

// A hasher is the visitor that hashes a string, in whatever pieces it comes.
type hasher struct {
	parser.NopVisitor
	size, left int64
	sum        uint64
	pieces     xxh3.Hasher
}

func (h *hasher) String(size int64) io.Writer {
	h.size, h.left, h.sum = size, size, 0
	return h
}

func (h *hasher) Write(piece []byte) (int, error) {
	if int64(len(piece)) == h.size {
		h.sum = xxh3.Hash(piece)
		return len(piece), nil
	}
	if h.left == h.size {
		h.pieces.Reset()
	}
	_, _ = h.pieces.Write(piece)
	if h.left -= int64(len(piece)); h.left == 0 {
		h.sum = h.pieces.Sum64()
	}
	return len(piece), nil
}
