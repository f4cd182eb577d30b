package heavy

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
)

// scatter is random, so that chosen names cannot crowd an Index. No result depends on it.
var scatter = rand.Uint64() | 1

// An Index numbers distinct hashes from 0, in the order in which they are added.
// The zero value is empty.
type Index struct {
	hashes []uint64
	slots  []uint32 // open addressing: 1 + a hash's number, or 0
}

// Reset empties the index, and gives it room for n hashes.
func (x *Index) Reset(n int) { x.hashes, x.slots = x.hashes[:0], emptySlots(x.slots, n) }

// emptySlots returns so many that n hashes seldom collide, since each collision is a mispredicted branch.
func emptySlots(slots []uint32, n int) []uint32 {
	size := 1 << bits.Len(uint(max(4*n, 256)-1))
	slots = slices.Grow(slots[:0], size)[:size]
	clear(slots)
	return slots
}

func home(hash uint64, slots int) int { return int(hash * scatter >> 32 * uint64(slots) >> 32) }

// Prefetch loads the slots of some items, so that the cache misses overlap.
func (x *Index) Prefetch(items []Item) {
	if len(x.slots) > 0 {
		var sum uint32
		for i := range items {
			sum += x.slots[home(items[i].Hash, len(x.slots))]
		}
		runtime.KeepAlive(sum)
	}
}

// Find returns the number of a hash, or -1.
func (x *Index) Find(hash uint64) int {
	if len(x.slots) == 0 {
		return -1
	}
	for i := home(hash, len(x.slots)); ; i = (i + 1) & (len(x.slots) - 1) {
		if number := int(x.slots[i]) - 1; number < 0 || x.hashes[number] == hash {
			return number
		}
	}
}

// Add gives the next number to a hash that has none.
func (x *Index) Add(hash uint64) {
	if hashes := x.hashes; 4*len(hashes) >= len(x.slots) {
		x.Reset(2 * len(hashes))
		for _, old := range hashes {
			x.Add(old)
		}
	}
	i := home(hash, len(x.slots))
	for x.slots[i] != 0 {
		i = (i + 1) & (len(x.slots) - 1)
	}
	x.hashes = append(x.hashes, hash)
	x.slots[i] = uint32(len(x.hashes))
}
