package rules

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	// mostAlone is how many like findings are listed apart. Of more, only those that stand out from the rest are.
	mostAlone = 3
	mostParts = 50
)

// Listed is [Apply], with like findings summed into one: those of one rule, severity and remedy.
func Listed(s *aggregate.Summary, families *pattern.Families[aggregate.FamilyStats]) []finding.Finding {
	type likeness struct{ rule, severity, advice, coveredBy string }
	alike := map[likeness][]finding.Finding{}
	var order []likeness
	for _, f := range Apply(s, families) {
		like := likeness{f.Rule, f.Severity, f.Advice, f.CoveredBy}
		if alike[like] == nil {
			order = append(order, like)
		}
		alike[like] = append(alike[like], f)
	}
	listed := []finding.Finding{}
	for _, like := range order {
		findings := alike[like]
		if len(findings) <= mostAlone {
			listed = append(listed, findings...)
			continue
		}
		alone := 0
		for alone < mostAlone-1 && arith.AtLeast(findings[alone].Stake, s.Totals.Memory, 1) && findings[alone].Stake/2 > findings[mostAlone].Stake {
			alone++
		}
		listed = append(append(listed, findings[:alone]...), fold(findings[alone:]))
	}
	sortFindings(listed)
	return listed
}

// fold sums findings, which come largest first.
func fold(findings []finding.Finding) finding.Finding {
	sum := findings[0]
	for i := range findings[1:] {
		addFinding(&sum, &findings[1+i])
	}
	sum.Subject, sum.Parts = summary.OtherRow, lists.Head(findings, mostParts)
	sum.Message = fmt.Sprintf("%s, over %s (%s in all). The largest: %s",
		units.Of(int64(len(findings)), "like finding"), units.Of(sum.Keys, "key"), units.Size(sum.Memory), sum.Message)
	return sum
}
