package analyze

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/keyname"
)

const sampleSize = 64

// A NameSample holds the lowest hashes of a dump's names, in ascending order.
// Two samples show how many names their dumps share.
type NameSample []uint64

// shared estimates the share of the smaller dump's names that the other has too.
func (s NameSample) shared(other NameSample) float64 {
	const fewestToJudge = 8
	// Each sample is complete only up to its own last hash.
	reach := uint64(math.MaxUint64)
	for _, sample := range []NameSample{s, other} {
		if len(sample) == sampleSize {
			reach = min(reach, sample[sampleSize-1])
		}
	}
	within := func(sample NameSample) int {
		count, found := slices.BinarySearch(sample, reach)
		return count + oneIf(found)
	}
	common, smaller := 0, min(within(s), within(other))
	for _, hash := range s {
		_, found := slices.BinarySearch(other, hash)
		common += oneIf(found)
	}
	if smaller < fewestToJudge && (reach != math.MaxUint64 || smaller < 2) {
		return 0
	}
	return float64(common) / float64(smaller)
}

type nameSampler struct {
	sample NameSample
	limit  uint64 // no hash from here up can enter
}

func newNameSampler() nameSampler { return nameSampler{sample: NameSample{}, limit: math.MaxUint64} }

// Names are ordered by scrambled slot first, so that most are turned away unhashed.
func slotOrder(slot uint16) uint64 { return uint64(slot*10007%keyname.Slots) << 24 }

func (s *nameSampler) mayTake(slot uint16) bool { return slotOrder(slot) < s.limit }

func (s *nameSampler) offer(slot uint16, k *Key) {
	hash := slotOrder(slot) | (xxh3.Hash(k.Name)+uint64(k.DB))&(1<<24-1)
	if hash >= s.limit {
		return
	}
	if at, found := slices.BinarySearch(s.sample, hash); !found {
		s.sample = head(slices.Insert(s.sample, at, hash), sampleSize)
	}
	if len(s.sample) == sampleSize {
		s.limit = s.sample[sampleSize-1]
	}
}
