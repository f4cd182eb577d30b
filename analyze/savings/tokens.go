package savings

import (
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/shape"
)

// A token is a hash of something that keys may share, or 0. A sample cannot say
// how many distinct ones there are, but the keys that are the last with their
// token can: so each sampled key counts the later keys that have its tokens.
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
type tokenCounts struct {
	counts map[token]*tokenCount
	filter []uint64 // a bit for every token that was ever counted, which spares most keys the map
}

const filterWords = 1 << 15

func newTokenCounts() tokenCounts {
	return tokenCounts{map[token]*tokenCount{}, make([]uint64, filterWords)}
}

func (t *tokenCounts) mayHave(id token) bool { return t.filter[id>>6%filterWords]>>(id%64)&1 != 0 }

func (t *tokenCounts) count(id token, which int, name []byte) {
	if c := t.counts[id]; c != nil {
		if c.keys++; which == sameValue {
			c.lastName = append(c.lastName[:0], lists.Head(name, shape.MaxBytes)...)
		}
	}
}

// follow starts to count the keys that come after a sampled one.
func (t *tokenCounts) follow(id token) laterKeys {
	c := t.counts[id]
	if c == nil {
		c = &tokenCount{token: id}
		t.counts[id] = c
		t.filter[id>>6%filterWords] |= 1 << (id % 64)
	}
	c.sampled++
	return laterKeys{c, c.keys}
}

// release is for a key that leaves the sample.
func (t *tokenCounts) release(k *key) {
	for _, later := range k.later {
		if later.tokenCount != nil {
			if later.sampled--; later.sampled == 0 {
				delete(t.counts, later.token)
			}
		}
	}
}
