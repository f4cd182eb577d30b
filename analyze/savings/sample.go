package savings

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/parser"
)

const (
	sampleBytes = 18 << 20  // for the keys of all dumps together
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
	priority float32
	stratum  int32
	later    [tokensEach]laterKeys
	*pricing
}

// pricing is what a key gains once all dumps are read.
type pricing struct {
	weight float64 // how many keys' bytes it stands for
	count  float64 // how many keys it stands for
	family *family
	format content.Format // of a string, once it is asked for
	loaded int64          // bytes that it takes after a load
	frames [2][]int32     // the length of each of its payloads, by codec
	taken  change         // by the steps so far
	now    outcome        // of that change

	copiedInLaterShard bool
}

// A value is what is kept of what a key holds.
type value struct {
	// data is the start of a string, or some elements of a hash or list as appendText writes them.
	data                    []byte
	keptElements            int64
	longElements, longBytes int64 // all those from longElement up, kept or not
	number                  int64
	sizes                   []int64          // of a collection, on each of its shard's models
	packing                 *summary.Packing // of a table that higher limits would pack
	firstKept               parser.StreamID  // of a stream: the first entry that some group still needs
	acknowledged            int64            // bytes of a stream's nodes that every group is done with
	rebuild                 rebuild
}

func (k *key) cost() int64 {
	return keyOverhead + int64(len(k.Name)+len(k.data)+8*len(k.sizes))
}

// importance is in proportion to a key's chance of being sampled. It is the key's memory over the square
// root of the room that it takes in the sample, which gives the least error for a sample of a given size.
func importance(k *summary.Key) float64 {
	share := float64(max(k.Memory, 1)) / math.Sqrt(float64(keyOverhead+min(k.Memory, keptBytes)))
	if k.Type == parser.TypeHash && mayBeJob(k) {
		return 4 * share // no exact total says how many are orphans
	}
	return share
}

// priorityOf hashes a key's name to a number in (0, 1], and divides that by the key's importance.
func priorityOf(k *summary.Key) float32 {
	return float32(float64(int64(heavy.Mix(heavy.Hash(k.Name), 1)>>11)+1) / (1 << 53) / importance(k))
}

// A sample holds the keys with the lowest priority, as far as they fit. That set
// does not depend on the order of the keys.
type sample struct {
	keys         []*key
	ranks        []uint64 // the priority and cost of each key, in no order
	threshold    float32  // the lowest priority that did not fit
	bytes, limit int64
}

func newSample(limit int64) sample { return sample{threshold: float32(math.Inf(1)), limit: limit} }

func (s *sample) add(k *key) {
	// Positive floats sort as their bits do.
	s.keys, s.ranks = append(s.keys, k), append(s.ranks, uint64(math.Float32bits(k.priority))<<32|uint64(k.cost()))
	if s.bytes += k.cost(); s.bytes > s.limit+s.limit/3 {
		s.trim()
	}
}

func (s *sample) trim() {
	slices.Sort(s.ranks)
	for _, rank := range slices.Backward(s.ranks) {
		priority := math.Float32frombits(uint32(rank >> 32))
		if s.bytes <= s.limit && priority < s.threshold {
			break
		}
		s.threshold, s.bytes, s.ranks = priority, s.bytes-int64(uint32(rank)), s.ranks[:len(s.ranks)-1]
	}
	s.keys = slices.DeleteFunc(s.keys, func(k *key) bool {
		if k.priority >= s.threshold {
			k.shard.tokens.release(k)
		}
		return k.priority >= s.threshold
	})
}

// chance returns how likely a key was to be sampled.
func (s *sample) chance(k *key) float64 { return min(importance(&k.Key)*float64(s.threshold), 1) }
