package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/signs"
)

// RuleLosingTTL is the rule of a [Diff]'s finding that a family has begun to lose its TTLs.
const RuleLosingTTL = "losing-ttl"

// Rules lists the rules that need two snapshots.
var Rules = []string{RuleLostKeys, RuleLosingTTL}

func (d *Diff) findings() []finding.Finding {
	findings := []finding.Finding{}
	for i := range d.Patterns {
		if row := &d.Patterns[i]; row.Loss != nil {
			findings = append(findings, lossFinding(row))
		}
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(strings.Compare(b.Severity, a.Severity), cmp.Compare(b.Stake, a.Stake)) // warnings first
	})
	for _, row := range d.Patterns {
		if row.LosingTTL {
			findings = append(findings, finding.Finding{
				Rule: RuleLosingTTL, Severity: finding.Warning, Subject: row.Pattern,
				Message: signs.LosingTTL(string(row.Pattern), *row.KeysBefore, row.WithoutTTLBefore, *row.KeysAfter, row.WithoutTTLAfter),
				Advice:  "Look for a recent change that writes these keys without EX, or overwrites them with SET but no KEEPTTL.",
			})
		}
	}
	return findings
}
