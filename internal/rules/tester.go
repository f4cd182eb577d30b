package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
)

// thresholds pick out the keys that reach any one of them. 0 picks none.
type thresholds struct {
	memory, elements, hits, idle int64
	dueByMs, dueAfterMs          int64 // of keys with a deadline
	extra                        bool  // keys with an Extra
}

// open returns the thresholds with each 0 put out of reach.
func (t thresholds) open() thresholds {
	for _, least := range []*int64{&t.memory, &t.elements, &t.hits, &t.idle, &t.dueAfterMs} {
		*least = cmp.Or(*least, math.MaxInt64)
	}
	t.dueByMs = cmp.Or(t.dueByMs, math.MinInt64)
	return t
}

func (t thresholds) or(o thresholds) thresholds {
	return thresholds{
		min(t.memory, o.memory), min(t.elements, o.elements), min(t.hits, o.hits), min(t.idle, o.idle),
		max(t.dueByMs, o.dueByMs), min(t.dueAfterMs, o.dueAfterMs), t.extra || o.extra,
	}
}

func (t *thresholds) reachedByFigures(k *summary.Key) bool {
	return k.Memory >= t.memory || k.Elements >= t.elements || int64(k.Hits) >= t.hits || int64(k.Idle) >= t.idle || k.Extra != nil && t.extra
}

func (t *thresholds) reachedBy(k *summary.Key) bool {
	return k.HasExpiry && (k.ExpiresMs <= t.dueByMs || k.ExpiresMs > t.dueAfterMs) || t.reachedByFigures(k)
}

// A Tester applies the rules on single keys while a dump is read. It is not safe for concurrent use.
type Tester struct {
	settings *summary.Settings
	now      summary.Time
	tests    []keyTest
	any      thresholds // of all the tests
	active   []keyTest  // the tests that some key of the last selection reaches

	rule  string // being tested
	stats *aggregate.FamilyStats
}

type keyTest struct {
	*rule
	thresholds
}

// NewTester returns a Tester for a dump that was saved at a time, or at 0 if it does not say.
func NewTester(settings *summary.Settings, now summary.Time) *Tester {
	t := &Tester{settings: settings, now: now, any: thresholds{}.open()}
	for _, r := range table {
		if r.test != nil {
			reach := r.reach(t).open()
			t.tests, t.any = append(t.tests, keyTest{r, reach}), t.any.or(reach)
		}
	}
	return t
}

// Rules returns the names of the rules that it applies, for [summary.Summary.Tested].
func (t *Tester) Rules() (names []string) {
	for _, test := range t.tests {
		names = append(names, test.name)
	}
	return names
}

// Select returns the positions of the keys of a batch that may have a fault, in place of list.
func (t *Tester) Select(list []int32, keys []summary.Key) []int32 {
	// Most rules are out of the reach of a whole batch, which two made-up keys with its extremes show.
	most, soonest := summary.Key{ExpiresMs: math.MaxInt64}, summary.Key{ExpiresMs: math.MinInt64}
	list, count, reach, early, late := slices.Grow(list[:0], len(keys))[:len(keys)], 0, t.any, 0, 0
	for i := range keys {
		k := &keys[i]
		expires := arith.OneIf(k.HasExpiry) // too random to branch on
		isEarly, isLate := expires&arith.OneIf(k.ExpiresMs <= reach.dueByMs), expires&arith.OneIf(k.ExpiresMs > reach.dueAfterMs)
		picked := isEarly | isLate
		if early, late = early|isEarly, late|isLate; reach.reachedByFigures(k) {
			most.Memory, most.Elements, most.Hits, most.Idle = max(most.Memory, k.Memory), max(most.Elements, k.Elements), max(most.Hits, k.Hits), max(most.Idle, k.Idle)
			most.Extra, picked = cmp.Or(k.Extra, most.Extra), 1
		}
		list[count] = int32(i)
		count += picked
	}
	soonest.HasExpiry, most.HasExpiry = early != 0, late != 0
	t.active = t.active[:0]
	for _, test := range t.tests {
		if test.reachedBy(&most) || test.reachedBy(&soonest) {
			t.active = append(t.active, test)
		}
	}
	return list[:count]
}

// Test flags a key of the last selection in its family's figures, for each fault that it has.
func (t *Tester) Test(k *summary.Key, stats *aggregate.FamilyStats) {
	t.stats = stats
	for i := range t.active {
		if test := &t.active[i]; test.reachedBy(k) {
			t.rule = test.name
			test.test(t, k)
		}
	}
}

// flag counts a key towards the rule being tested. The key with most at stake is named in the finding.
func (t *Tester) flag(k *summary.Key, stake int64) *aggregate.Flagged {
	return t.stats.FlagKey(t.rule, k, stake)
}
