package collect

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

type nameSampler struct {
	sample aggregate.NameSample
	limit  uint64 // no hash from here up can enter
}

func newNameSampler() nameSampler {
	return nameSampler{sample: aggregate.NameSample{}, limit: math.MaxUint64}
}

// Names are ordered by scrambled slot first, so that most are turned away unhashed.
func slotOrder(slot uint16) uint64 { return uint64(slot*10007%keyname.Slots) << 24 }

func (s *nameSampler) mayTake(slot uint16) bool { return slotOrder(slot) < s.limit }

func nameHash(slot uint16, k *summary.Key) uint64 {
	return slotOrder(slot) | (xxh3.Hash(k.Name)+uint64(k.DB))&(1<<24-1)
}

func (s *nameSampler) offer(hash uint64) {
	if hash >= s.limit {
		return
	}
	if at, found := slices.BinarySearch(s.sample, hash); !found {
		s.sample = lists.Head(slices.Insert(s.sample, at, hash), aggregate.SampleSize)
	}
	if len(s.sample) == aggregate.SampleSize {
		s.limit = s.sample[aggregate.SampleSize-1]
	}
}
