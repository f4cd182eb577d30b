package savings

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/parser"
)

const (
	sampleBytes = 20 << 20  // for the keys of all dumps together
	keptBytes   = 128 << 10 // of one value
	longestName = 4 << 10   // that is kept whole
	keyOverhead = int64(unsafe.Sizeof(key{})) + 100
)

// A key is one of the sample, with as much of its value as the measures need.
type key struct {
	summary.Key
	value
	nameLen  int
	shard    *shard
	priority float64
	later    [tokensEach]laterKeys
	*pricing
}

// pricing is what a key gains once all dumps are read.
type pricing struct {
	weight float64 // how many keys' bytes it stands for
	count  float64 // how many keys it stands for
	family *family
	loaded int64      // bytes that it takes after a load
	frames [2][]int32 // the length of each of its payloads, by codec
	taken  change     // by the steps so far
	now    outcome    // of that change
}

// A value is what is kept of what a key holds.
type value struct {
	// data is the start of a string, or the first elements of a hash or list as appendText writes them.
	data         []byte
	keptElements int64
	number       int64
	sizes        []int64         // of a collection, on each of its shard's models
	packing      *memory.Packing // of a table that higher limits would pack
	acknowledged int64           // bytes of a stream's nodes that every group is done with
	rebuild      rebuild
}

func (k *key) cost() int64 {
	return keyOverhead + int64(len(k.Name)+len(k.data)+8*len(k.sizes))
}

// importance is in proportion to a key's chance of being sampled. The least
// error for the room comes from its memory over the root of the room it takes.
func importance(k *summary.Key) float64 {
	room := keyOverhead
	if k.Type == parser.TypeString || k.Type == parser.TypeHash || k.Type == parser.TypeList {
		room += min(k.Memory, keptBytes)
	}
	return float64(max(k.Memory, 1)) / math.Sqrt(float64(room))
}

// lot returns a number in (0, 1] that depends on a key's name alone.
func lot(name []byte) float64 {
	return float64(int64(heavy.Mix(heavy.Hash(name), 1)>>11)+1) / (1 << 53)
}

// A sample holds the keys with the lowest priority, which is their lot over their
// importance, as far as they fit. That set does not depend on the order of the keys.
type sample struct {
	keys         []*key
	threshold    float64 // the lowest priority that did not fit
	bytes, limit int64
}

func newSample(limit int64) sample { return sample{threshold: math.Inf(1), limit: limit} }

func (s *sample) add(k *key) {
	s.keys = append(s.keys, k)
	if s.bytes += k.cost(); s.bytes > s.limit+s.limit/4 {
		s.trim()
	}
}

func (s *sample) trim() {
	type entry struct {
		priority float64
		key      *key
	}
	order := make([]entry, len(s.keys))
	for i, k := range s.keys {
		order[i] = entry{k.priority, k}
	}
	slices.SortFunc(order, func(a, b entry) int { return cmp.Compare(a.priority, b.priority) })
	for i := len(order) - 1; i >= 0 && (s.bytes > s.limit || order[i].priority >= s.threshold); i-- {
		k := order[i].key
		s.threshold, s.bytes = k.priority, s.bytes-k.cost()
		k.shard.tokens.release(k)
	}
	s.keys = slices.DeleteFunc(s.keys, func(k *key) bool { return k.priority >= s.threshold })
}

// chance returns how likely a key was to be sampled.
func (s *sample) chance(k *key) float64 { return min(importance(&k.Key)*s.threshold, 1) }
