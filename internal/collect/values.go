package collect

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze/content"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
)

// A valueSampler finds the keys of a batch that belong in the samples of their
// families. The order of a key starts with a rank made from its slot, which is
// known already, so nearly all keys are turned away unhashed.
type valueSampler struct {
	batch *scan.Batch
	ranks []uint16 // of each key
	first []uint16 // the lowest rank in each group
}

const rankShift = 18 // the bits of an order that follow the rank

// add ranks the keys of a batch, given the group of each.
func (s *valueSampler) add(b *scan.Batch, groups *heavy.Groups) {
	slots, tagged := b.Slots()
	s.batch, s.ranks, s.first = b, resized(s.ranks, len(slots)), resized(s.first, len(groups.Items))
	ranks, first, groupOf := s.ranks[:len(slots)], s.first, groups.Of[:len(slots)]
	for i := range first {
		first[i] = math.MaxUint16
	}
	if len(tagged) > 0 { // such keys may all be in one slot
		copy(ranks, slots)
		for _, i := range tagged {
			ranks[i] = uint16(xxh3.Hash(b.Keys[i].Name) >> 48)
		}
		slots = ranks
	}
	for i, slot := range slots {
		rank := slot * 10007 % keyname.Slots // spreads the slots of one shard
		ranks[i], first[groupOf[i]] = rank, min(first[groupOf[i]], rank)
	}
}

// merge adds to a sample those keys of a group that come early enough. From the last of them, previous leads to the others.
func (s *valueSampler) merge(sample *content.Sample, group int, last int32, previous []int32) {
	limit := sample.Limit()
	if uint32(s.first[group]) > limit>>rankShift {
		return
	}
	for i := last; i >= 0; i = previous[i] {
		if uint32(s.ranks[i]) > limit>>rankShift {
			continue
		}
		if order := uint32(s.ranks[i])<<rankShift | uint32(xxh3.Hash(s.batch.Keys[i].Name))&(1<<rankShift-1); order <= limit {
			sample.Add(order, content.Observe(s.batch.Preview(int(i))))
			limit = sample.Limit()
		}
	}
}
