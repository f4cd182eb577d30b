package aggregate

import "github.com/rdblens/rdblens/analyze/summary"

// KnowsFamilyIdle reports whether every idle time is in its family's sum. That is not so for a report of an earlier release.
func (s *Summary) KnowsFamilyIdle() bool {
	uncounted := s.Distributions.Idle.Total().Keys
	s.EachFamily(func(f *FamilyStats) { uncounted -= f.Idle.Keys })
	return uncounted <= 0
}

// addRetentionTo adds other to r, or with a sign of -1 takes it away.
func addRetentionTo(r *summary.Retention, other summary.Retention, sign int64) {
	r.WithoutTTL += sign * other.WithoutTTL
	r.Idle.Add(summary.Idle{Keys: sign * other.Idle.Keys, Seconds: sign * other.Idle.Seconds})
}

// FoldedRetention returns what the rows leave out, or nil if that is unknown.
func (r *Ranked) FoldedRetention() *summary.Retention {
	if r.Retention == nil {
		return nil
	}
	rest := *r.Retention
	for i := range r.Rows {
		addRetentionTo(&rest, r.Rows[i].Retention, -1)
	}
	return &rest
}

// addRetention returns the total of two lists, or nil if one with keys has none.
func addRetention(lists ...Ranked) (sum *summary.Retention) {
	for _, list := range lists {
		if list.Retention == nil && list.Total.Keys > 0 {
			return nil
		} else if list.Retention != nil {
			if sum == nil {
				sum = new(summary.Retention)
			}
			addRetentionTo(sum, *list.Retention, 1)
		}
	}
	return sum
}

func (v *validator) retention(r *summary.Retention, keys int64) {
	if r != nil {
		v.upTo(keys, r.WithoutTTL, r.Idle.Keys)
		v.upTo(1<<62, r.Idle.Seconds)
	}
}
