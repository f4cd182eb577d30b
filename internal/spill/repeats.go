package spill

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const bucketBytes = 16 << 10

// Repeats finds the hashes that occur more than once. It sorts them into
// buckets by their first byte, and holds one bucket at a time. The zero value
// is empty.
type Repeats struct {
	File
	buckets [256]struct {
		tail    []byte
		written []int64 // offsets of its parts in the file
	}
}

// Add notes a hash.
func (r *Repeats) Add(hash uint64) {
	b := &r.buckets[hash>>56]
	if b.tail = binary.LittleEndian.AppendUint64(b.tail, hash); len(b.tail) == bucketBytes {
		b.written = append(b.written, r.size)
		r.Append(b.tail)
		b.tail = b.tail[:0]
	}
}

// Find returns up to limit hashes that were added twice or more.
func (r *Repeats) Find(limit int) map[uint64]bool {
	const occupied = 1 << 63 // within a bucket, this bit tells nothing
	repeated := map[uint64]bool{}
	var slots []uint64
	var part []byte
	insert := func(hashes []byte) {
		for mask := uint64(len(slots) - 1); len(hashes) > 0; hashes = hashes[8:] {
			hash := binary.LittleEndian.Uint64(hashes)
			i := hash & mask
			for slots[i] != 0 && slots[i] != hash|occupied {
				i = (i + 1) & mask
			}
			if slots[i] != 0 && len(repeated) < limit {
				repeated[hash] = true
			}
			slots[i] = hash | occupied
		}
	}
	for i := range r.buckets {
		b := &r.buckets[i]
		count := (len(b.written)*bucketBytes + len(b.tail)) / 8
		size := 1 << bits.Len(uint(count+count/2))
		slots = slices.Grow(slots[:0], size)[:size]
		clear(slots)
		for _, offset := range b.written {
			part = slices.Grow(part[:0], bucketBytes)[:bucketBytes]
			if _, err := r.ReadAt(part, offset); err != nil {
				return nil
			}
			insert(part)
		}
		insert(b.tail)
	}
	return repeated
}
