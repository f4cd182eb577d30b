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

// slotsFor returns so many that n hashes seldom collide, since each collision is a mispredicted
// branch. A large index has fewer to spare, since it misses the cache in any case.
func slotsFor(n int) int { return max(256, min(4*n, 1<<15), 2*n) }

func emptySlots(slots []uint32, n int) []uint32 {
	size := 1 << bits.Len(uint(slotsFor(n)-1))
	slots = slices.Grow(slots[:0], size)[:size]
	clear(slots)
	return slots
}

// home takes a number of slots that is a power of two.
func home(hash uint64, slots int) int { return int(hash*scatter>>32) & (slots - 1) }

// Guess appends for each item the number that its hash has if it was the first in its slot, or else any.
// It has no branch, so its cache misses overlap, and it saves [Index.Find] from them.
func (x *Index) Guess(numbers []uint32, items []Item) []uint32 {
	if len(x.hashes) == 0 {
		return numbers
	}
	for i := range items {
		numbers = append(numbers, max(x.slots[home(items[i].Hash, len(x.slots))], 1)-1)
	}
	var loaded uint64
	for _, number := range numbers {
		loaded += x.hashes[number]
	}
	runtime.KeepAlive(loaded)
	return numbers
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

// grow gives the index room for n hashes in all.
func (x *Index) grow(n int) {
	hashes := x.hashes
	x.hashes, x.slots = make([]uint64, 0, n), emptySlots(nil, n)
	for _, hash := range hashes {
		x.Add(hash)
	}
}

// Add gives the next number to a hash that has none.
func (x *Index) Add(hash uint64) {
	if slotsFor(len(x.hashes)+1) > len(x.slots) {
		x.grow(2 * len(x.hashes))
	}
	i := home(hash, len(x.slots))
	for x.slots[i] != 0 {
		i = (i + 1) & (len(x.slots) - 1)
	}
	x.hashes = append(x.hashes, hash)
	x.slots[i] = uint32(len(x.hashes))
}
