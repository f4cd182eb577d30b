package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
)

// shapeIdle sums the idle times of a batch by shape: of other keys, and of
// small integers, whose times may turn out not to be their own. It is empty,
// and costs nothing, for a dump without them.
type shapeIdle [][2]summary.Idle

func (s *shapeIdle) add(keys []summary.Key, groupOf []uint32, groups int) {
	if *s = (*s)[:0]; keys[0].Idle == summary.Absent {
		return
	}
	sums := lists.Resized(*s, groups)
	clear(sums)
	for i := range keys {
		if k := &keys[i]; k.Idle != summary.Absent {
			sums[groupOf[i]][arith.OneIf(aggregate.IsSmallInteger(k))].Add(summary.Idle{Keys: 1, Seconds: int64(k.Idle)})
		}
	}
	*s = sums
}

func (s shapeIdle) merge(places []familyPlace) {
	for i, sums := range s {
		places[i].Stats.Idle.Add(sums[0])
		places[i].Stats.IntegerIdle.Add(sums[1])
	}
}

// settleIdle needs the summary's idle times, and its verdict on shared integers.
func settleIdle(s *aggregate.Summary) {
	s.EachFamily(func(f *aggregate.FamilyStats) {
		if !s.SharedIntegers {
			f.Idle.Add(f.IntegerIdle)
		}
		f.IntegerIdle = summary.Idle{}
	})
	// A prefix has only a sum of seconds, which is of use if every key has a time of its own.
	everyKey := s.Distributions.Idle.Total().Keys == s.Totals.Keys
	settle := func(idle *summary.Idle, keys int64) {
		if idle.Keys = keys; !everyKey {
			*idle = summary.Idle{}
		}
	}
	for _, level := range s.Prefixes {
		settle(&level.Retention.Idle, level.Total.Keys)
		for i := range level.Rows {
			settle(&level.Rows[i].Idle, level.Rows[i].Keys)
		}
	}
}
