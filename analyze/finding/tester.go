package finding

import (
	"cmp"
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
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

func (t *thresholds) reachedBy(k *summary.Key) bool {
	// Whether a key expires is too random to branch on.
	due := arith.OneIf(k.HasExpiry) & (arith.OneIf(k.ExpiresMs <= t.dueByMs) | arith.OneIf(k.ExpiresMs > t.dueAfterMs))
	return due != 0 || k.Memory >= t.memory || k.Elements >= t.elements || int64(k.Hits) >= t.hits || int64(k.Idle) >= t.idle ||
		k.Extra != nil && t.extra
}

// A Tester applies the rules on single keys while a dump is read. It is not safe for concurrent use.
type Tester struct {
	settings *summary.Settings
	now      summary.Time
	tests    []keyTest
	any      thresholds // of all the tests

	rule  string // being tested
	stats *summary.FamilyStats
}

type keyTest struct {
	*rule
	thresholds
}

// NewTester returns a Tester for a dump that was saved at a time, or at 0 if it does not say.
func NewTester(settings *summary.Settings, now summary.Time) *Tester {
	t := &Tester{settings: settings, now: now, any: thresholds{}.open()}
	for _, r := range rules {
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

// MayFlag is false for most keys, which need not be passed to Test.
func (t *Tester) MayFlag(k *summary.Key) bool { return t.any.reachedBy(k) }

// Test flags a key in its family's figures, for each fault that it has.
func (t *Tester) Test(k *summary.Key, stats *summary.FamilyStats) {
	t.stats = stats
	for i := range t.tests {
		if test := &t.tests[i]; test.reachedBy(k) {
			t.rule = test.name
			test.test(t, k)
		}
	}
}

// flag counts a key towards the rule being tested. The key with most at stake is named in the finding.
func (t *Tester) flag(k *summary.Key, stake int64) *summary.Flagged {
	return t.stats.FlagKey(t.rule, k, stake)
}
