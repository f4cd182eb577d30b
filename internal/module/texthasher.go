package module

import "github.com/zeebo/xxh3"

// A textHasher measures and hashes one string after another, as they come in parts.
// It streams only those that have several, since hashing in one call is quicker.
type textHasher struct {
	length int64 // of the parts so far
	hasher *xxh3.Hasher
}

// add adds a part other than the last.
func (h *textHasher) add(part []byte) {
	if h.hasher == nil {
		h.hasher = xxh3.New()
	}
	if h.length == 0 {
		h.hasher.Reset()
	}
	_, _ = h.hasher.Write(part) // it cannot fail
	h.length += int64(len(part))
}

// finish adds the last part. It hashes only a string that is longer than short.
func (h *textHasher) finish(part []byte, short int64) (length int64, hash uint64) {
	if h.length > 0 {
		h.add(part)
		length, h.length = h.length, 0
		return length, h.hasher.Sum64()
	}
	if length = int64(len(part)); length > short {
		hash = xxh3.Hash(part)
	}
	return length, hash
}

// finish128 adds the last part, and returns the string's hash of 128 bits.
func (h *textHasher) finish128(part []byte) xxh3.Uint128 {
	if h.length == 0 {
		return xxh3.Hash128(part)
	}
	h.add(part)
	h.length = 0
	return h.hasher.Sum128()
}
