package spill

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
)

// Repeats finds the hashes that occur more than once. It sorts them into
// buckets by their first byte, and holds one bucket at a time. The zero value
// is empty.
type Repeats struct{ Buckets }

// Add notes a hash.
func (r *Repeats) Add(hash uint64) {
	var encoded [8]byte
	r.Append(int(hash>>56), binary.LittleEndian.AppendUint64(encoded[:0], hash))
}

// Find returns up to limit hashes that were added twice or more.
func (r *Repeats) Find(limit int) map[uint64]bool {
	const occupied = 1 << 63 // within a bucket, this bit tells nothing
	repeated := map[uint64]bool{}
	var slots []uint64
	var hashes []byte
	for i := range r.buckets {
		count := int(r.Size(i) / 8)
		size := 1 << bits.Len(uint(count+count/2))
		slots, hashes = slices.Grow(slots[:0], size)[:size], slices.Grow(hashes[:0], 8*count)[:8*count]
		if _, err := io.ReadFull(r.Reader(i), hashes); err != nil {
			return nil // the error sticks
		}
		clear(slots)
		for encoded := range slices.Chunk(hashes, 8) {
			hash, mask := binary.LittleEndian.Uint64(encoded), uint64(size-1)
			at := hash & mask
			for slots[at] != 0 && slots[at] != hash|occupied {
				at = (at + 1) & mask
			}
			if slots[at] != 0 && len(repeated) < limit {
				repeated[hash] = true
			}
			slots[at] = hash | occupied
		}
	}
	return repeated
}
