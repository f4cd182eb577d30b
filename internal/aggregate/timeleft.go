package aggregate

import "math/bits"

// TimeLeft counts a family's keys that have yet to expire, by the time that they had left at the save.
// The first bucket is below 512 seconds, each next one ends at twice that, and the last starts at 97 days.
// Empty buckets at the end are left out.
type TimeLeft []int64

const (
	timeLeftShift   = 9
	timeLeftBuckets = 16
)

// AddKey counts a key with so many seconds left.
func (t *TimeLeft) AddKey(seconds int64) {
	t.add(min(bits.Len64(uint64(seconds)>>timeLeftShift), timeLeftBuckets-1), 1)
}

func (t *TimeLeft) add(bucket int, keys int64) {
	if bucket >= len(*t) {
		*t = append(*t, make(TimeLeft, bucket+1-len(*t))...)
	}
	(*t)[bucket] += keys
}

// Outlasting returns how many keys are sure to have had more than so many seconds left.
func (t TimeLeft) Outlasting(seconds int64) (keys int64) {
	for i := len(t) - 1; i > 0 && 1<<(timeLeftShift+i-1) > seconds; i-- {
		keys += t[i]
	}
	return keys
}

// KnowsTimeLeft reports whether every key that has yet to expire is in its family's [TimeLeft].
// That is not so for a report of an earlier release, or a dump with no time of saving.
func (s *Summary) KnowsTimeLeft() bool {
	uncounted := -s.Totals.Expired
	s.EachFamily(func(f *FamilyStats) {
		uncounted += f.Keys - f.WithoutTTL.Keys
		for _, keys := range f.TimeLeft {
			uncounted -= keys
		}
	})
	return uncounted <= 0
}
