package rules

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
)

// A figure is a number that each family sums over its keys. It is kept as the stake
// of a flag, and so is merged, saved, validated and redacted with those of the rules.
type figure struct {
	name string // in JSON; it must be no rule's
	of   func(*summary.Key) int64
}

// figures has a row for each, such as {"disk", func(k *summary.Key) int64 { return k.Disk }}.
// Those that every report has are fields of [aggregate.FamilyStats] instead, which are quicker to sum.
var figures []figure

// withFigures returns the rules, and for each figure one that flags every key.
func withFigures() []*rule {
	all := slices.Clone(table)
	for _, f := range figures {
		all = append(all, &rule{name: f.name, test: func(t *Tester, k *summary.Key) { t.flag(k, max(f.of(k), 0)) }})
	}
	return all
}

// Figures returns the sums of a family by name, without those that a part of the summary was saved without.
func Figures(s *aggregate.Summary, family *aggregate.FamilyStats) map[string]int64 {
	var sums map[string]int64
	for _, f := range figures {
		if flagged := family.Flagged(f.name); flagged != nil && slices.Contains(s.Tested, f.name) {
			if sums == nil {
				sums = map[string]int64{}
			}
			sums[f.name] = flagged.Stake
		}
	}
	return sums
}
