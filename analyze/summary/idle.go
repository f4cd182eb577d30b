package summary

import "github.com/rdblens/rdblens/internal/arith"

// Idle sums the idle times of the keys that have one.
type Idle struct {
	Keys    int64 `json:"keys"`
	Seconds int64 `json:"seconds"`
}

// Add adds other to i.
func (i *Idle) Add(other Idle) {
	i.Keys += other.Keys
	i.Seconds += other.Seconds
}

// Average returns the seconds that an average key was idle, or nil if no key has an idle time.
func (i Idle) Average() *int64 {
	if i.Keys == 0 {
		return nil
	}
	return new(arith.Average(i.Seconds, i.Keys))
}

// KnowsFamilyIdle reports whether every idle time is in its family's sum. That is not so for a report of an earlier release.
func (s *Summary) KnowsFamilyIdle() bool {
	uncounted := s.Distributions.Idle.Total().Keys
	s.EachFamily(func(f *FamilyStats) { uncounted -= f.Idle.Keys })
	return uncounted <= 0
}

// Retention says how long the keys of a prefix stay, and how long they have gone unused.
type Retention struct {
	WithoutTTL int64 `json:"without_ttl,omitempty"`
	Idle       Idle  `json:"idle,omitzero"`
}

func (r *Retention) add(other Retention, sign int64) {
	r.WithoutTTL += sign * other.WithoutTTL
	r.Idle.Add(Idle{sign * other.Idle.Keys, sign * other.Idle.Seconds})
}

// FoldedRetention returns what the rows leave out, or nil if that is unknown.
func (r *Ranked) FoldedRetention() *Retention {
	if r.Retention == nil {
		return nil
	}
	rest := *r.Retention
	for i := range r.Rows {
		rest.add(r.Rows[i].Retention, -1)
	}
	return &rest
}

// addRetention returns the total of two lists, or nil if one with keys has none.
func addRetention(lists ...Ranked) (sum *Retention) {
	for _, list := range lists {
		if list.Retention == nil && list.Total.Keys > 0 {
			return nil
		} else if list.Retention != nil {
			if sum == nil {
				sum = new(Retention)
			}
			sum.add(*list.Retention, 1)
		}
	}
	return sum
}

func (v *validator) retention(r *Retention, keys int64) {
	if r != nil {
		v.upTo(keys, r.WithoutTTL, r.Idle.Keys)
		v.upTo(1<<62, r.Idle.Seconds)
	}
}
