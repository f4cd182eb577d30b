package collect

import (
	"iter"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
)

// A valueSampler finds the keys of a batch that belong in the samples of their
// families. The order of a key starts with a rank made from its slot, which is
// known already, so nearly all keys are turned away unhashed.
type valueSampler struct {
	batch    *scan.Batch
	previous []int32  // leads from each key to the one before it in its group
	ranks    []uint16 // of each key
	first    []uint16 // the lowest rank in each group
	entering []int32  // the groups that have a key for their sample

	// Merging is serial, so the keys that a shape's last known limit lets in are observed ahead of it.
	limits   [1 << 12]shapeLimit
	observed map[int32]content.Observation
}

type shapeLimit struct{ hash, limit uint32 }

const rankShift = 18 // the bits of an order that follow the rank

func (s *valueSampler) add(b *scan.Batch, groups *heavy.Groups, sums []shapeGroup, previous []int32) {
	s.batch, s.previous = b, previous
	s.rank(groups)
	if clear(s.observed); s.observed == nil {
		s.observed = map[int32]content.Observation{}
	}
	for group := range groups.Items {
		if known, hash := s.limitOf(groups.Items[group].Hash); known.hash == hash && s.mayEnter(s.first[group], known.limit) {
			s.first[group] = 0 // so that merge brings the limit up to date
			for i := range s.upTo(&known.limit, sums[group].last) {
				s.observed[i] = content.Observe(b.Preview(int(i)))
			}
		}
	}
}

func (s *valueSampler) limitOf(shape uint64) (slot *shapeLimit, hash uint32) {
	return &s.limits[shape%uint64(len(s.limits))], uint32(shape >> 32)
}

func (*valueSampler) mayEnter(rank uint16, limit uint32) bool {
	return uint32(rank) <= limit>>rankShift
}

func (s *valueSampler) rank(groups *heavy.Groups) {
	slots, tags := s.batch.Slots()
	s.ranks, s.first = lists.Resized(s.ranks, len(slots)), lists.Resized(s.first, len(groups.Items))
	ranks, first, groupOf := s.ranks[:len(slots)], s.first, groups.Of[:len(slots)]
	for i := range first {
		first[i] = math.MaxUint16
	}
	if len(tags) > 0 { // such keys may all be in one slot
		copy(ranks, slots)
		for _, tag := range tags {
			ranks[tag.Key] = uint16(xxh3.Hash(s.batch.Keys[tag.Key].Name) >> 48)
		}
		slots = ranks
	}
	for i, slot := range slots {
		rank := slot * 10007 % keyname.Slots // spreads the slots of one shard
		ranks[i], first[groupOf[i]] = rank, min(first[groupOf[i]], rank)
	}
}

// upTo yields the keys of a group, given its last, whose order is within a limit that may fall meanwhile.
func (s *valueSampler) upTo(limit *uint32, last int32) iter.Seq2[int32, uint32] {
	return func(yield func(key int32, order uint32) bool) {
		for i := last; i >= 0; i = s.previous[i] {
			if s.mayEnter(s.ranks[i], *limit) {
				order := uint32(s.ranks[i])<<rankShift | uint32(xxh3.Hash(s.batch.Keys[i].Name))&(1<<rankShift-1)
				if order <= *limit && !yield(i, order) {
					return
				}
			}
		}
	}
}

// merge adds to the samples those keys that come early enough.
func (s *valueSampler) merge(places []familyPlace, groups []heavy.Item, sums []shapeGroup) {
	s.entering = lists.Resized(s.entering, len(places))
	for group := range places {
		s.entering[group] = int32(arith.OneIf(s.mayEnter(s.first[group], places[group].Stats.Sample.Limit())))
	}
	for _, group := range lists.Marked(s.entering) {
		sample := &places[group].Stats.Sample
		limit := sample.Limit()
		for i, order := range s.upTo(&limit, sums[group].last) {
			observation, ready := s.observed[i]
			if !ready {
				observation = content.Observe(s.batch.Preview(int(i)))
			}
			sample.Add(order, observation)
			limit = sample.Limit()
		}
		if shape := groups[group].Hash; places[group].Hash == shape && limit != math.MaxUint32 { // other shapes seldom come again
			known, hash := s.limitOf(shape)
			*known = shapeLimit{hash, limit}
		}
	}
}
