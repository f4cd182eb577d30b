package rules

import (
	"cmp"
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
)

// thresholds pick out the keys that reach any one of them. 0 picks none.
type thresholds struct {
	memory, elements, hits, idle int64
	extra                        bool // keys with an Extra
}

// zeroIsNone returns the thresholds with each 0 put out of reach.
func (t thresholds) zeroIsNone() thresholds {
	for _, least := range []*int64{&t.memory, &t.elements, &t.hits, &t.idle} {
		*least = cmp.Or(*least, math.MaxInt64)
	}
	return t
}

func (t thresholds) or(o thresholds) thresholds {
	return thresholds{min(t.memory, o.memory), min(t.elements, o.elements), min(t.hits, o.hits), min(t.idle, o.idle), t.extra || o.extra}
}

func (t *thresholds) reachedBy(k *summary.Key) bool {
	return k.Memory >= t.memory || k.Elements >= t.elements || int64(k.Hits) >= t.hits || int64(k.Idle) >= t.idle || k.Extra != nil && t.extra
}

// A Tester applies the rules on single keys while a dump is read. It is not safe for concurrent use.
type Tester struct {
	settings *summary.Settings
	now      summary.Time
	tests    []keyTest
	due      []dueTest
	any      thresholds // of all the tests

	rule  string // being tested
	stats *aggregate.FamilyStats
}

type keyTest struct {
	*rule
	thresholds
}

// NewTester returns a Tester for a dump that was saved at a time, or at 0 if it does not say.
func NewTester(settings *summary.Settings, now summary.Time) *Tester {
	t := &Tester{settings: settings, now: now, any: thresholds{}.zeroIsNone()}
	for _, r := range withFigures() {
		if r.test != nil {
			reach := thresholds{} // without zeroIsNone, every key reaches them
			if r.reach != nil {
				reach = r.reach(t).zeroIsNone()
			}
			t.tests, t.any = append(t.tests, keyTest{r, reach}), t.any.or(reach)
		} else if r.due != nil {
			afterMs, byMs := r.due(t)
			t.due = append(t.due, dueTest{rule: r, afterMs: afterMs, byMs: byMs})
		}
	}
	return t
}

// Rules returns the names of the rules that it applies, for [aggregate.Summary.Tested].
func (t *Tester) Rules() (names []string) {
	for _, r := range withFigures() {
		if r.testsKeys() {
			names = append(names, r.name)
		}
	}
	return names
}

// Select returns the positions of the keys of a batch that may have a fault, in place of list.
func (t *Tester) Select(list []int32, keys []summary.Key) []int32 {
	list, reach := list[:0], t.any
	for i := range keys {
		if reach.reachedBy(&keys[i]) {
			list = append(list, int32(i))
		}
	}
	return list
}

// Test flags a selected key in its family's figures, for each fault that it has.
func (t *Tester) Test(k *summary.Key, stats *aggregate.FamilyStats) {
	t.stats = stats
	for i := range t.tests {
		if test := &t.tests[i]; test.reachedBy(k) {
			t.rule = test.name
			test.test(t, k)
		}
	}
}

// flag counts a key towards the rule being tested. The key with most at stake is named in the finding.
func (t *Tester) flag(k *summary.Key, stake int64) *aggregate.Flagged {
	return t.stats.FlagKey(t.rule, k, stake)
}
