package rules

import (
	"bytes"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
)

// A dueTest applies a rule on deadlines. Such a rule may flag every key of a dump, so
// a batch is summed by groups that are each in one family, and flagged group by group.
type dueTest struct {
	*rule
	afterMs, byMs int64
	sums          []dueSum // for each group
	flagged       []uint32 // the groups that have a sum
}

type dueSum struct {
	summary.Tally
	stake, worstStake int64
	worst             *summary.Key
}

func (test *dueTest) flags(k *summary.Key) bool {
	return k.ExpiresMs > test.afterMs && k.ExpiresMs <= test.byMs
}

// SumDue applies the rules on deadlines to the keys of a batch that have one, given the group of each key.
func (t *Tester) SumDue(keys []summary.Key, expiring []uint16, groupOf []uint32, groups int) {
	for i := range t.due {
		test := &t.due[i]
		first := slices.IndexFunc(expiring, func(key uint16) bool { return test.flags(&keys[key]) })
		if test.flagged = test.flagged[:0]; first < 0 {
			continue
		}
		test.sums = lists.Resized(test.sums, groups) // FlagDue has left them all empty
		sums, flagged, count := test.sums, lists.Resized(test.flagged, groups+1), 0
		for _, key := range expiring[first:] {
			k := &keys[key]
			if !test.flags(k) {
				continue
			}
			sum, stake := &sums[groupOf[key]], test.stake(t, k)
			flagged[count] = groupOf[key]
			count += arith.OneIf(sum.Keys == 0)
			if stake >= sum.worstStake && (stake > sum.worstStake || sum.worst == nil || bytes.Compare(k.Name, sum.worst.Name) < 0) {
				sum.worst, sum.worstStake = k, stake
			}
			sum.AddKey(k.Memory)
			sum.stake += min(stake, math.MaxInt64-sum.stake)
		}
		test.flagged = flagged[:count]
	}
}

// FlagDue must follow each [Tester.SumDue]. It adds the sums to the figures of each group's family.
func (t *Tester) FlagDue(statsOf func(group uint32) *aggregate.FamilyStats) {
	for i := range t.due {
		test := &t.due[i]
		for _, group := range test.flagged {
			sum := &test.sums[group]
			others := summary.Tally{Keys: sum.Keys - 1, Memory: sum.Memory - sum.worst.Memory}
			statsOf(group).FlagKey(test.name, sum.worst, sum.worstStake).AddKeys(others, sum.stake-sum.worstStake)
			*sum = dueSum{}
		}
	}
}
