package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// RuleLosingTTL is the rule of a [Diff]'s finding that a family has begun to lose its TTLs.
const RuleLosingTTL = "losing-ttl"

// Rules lists the rules that need two snapshots.
var Rules = []string{RuleLostKeys, RuleLosingTTL}

// losingTTL reports whether a family whose keys mostly expired has gained keys
// that do not, beyond what its growth explains.
func losingTTL(keysBefore, lastingBefore, keysAfter, lastingAfter int64) bool {
	const fewestKeys, rise, riseFromNone = 10, 0.05, 0.01
	if keysBefore == 0 || 2*lastingBefore > keysBefore || lastingAfter-lastingBefore < fewestKeys {
		return false
	}
	was, is := float64(lastingBefore)/float64(keysBefore), float64(lastingAfter)/float64(keysAfter)
	return is-was >= rise || was < riseFromNone && is-was >= riseFromNone
}

// LosingTTL returns the message of [RuleLosingTTL] on a family, given its keys and those without a TTL, or "" if it passes.
func LosingTTL(family string, keysBefore, lastingBefore, keysAfter, lastingAfter int64) string {
	if !losingTTL(keysBefore, lastingBefore, keysAfter, lastingAfter) {
		return ""
	}
	return fmt.Sprintf("%s has begun to lose its TTLs: %s of %s have none (%s), up from %s (%s)", keyname.Text(family), units.Count(lastingAfter),
		units.Of(keysAfter, "key"), units.Percent(lastingAfter, keysAfter), units.Count(lastingBefore), units.Percent(lastingBefore, keysBefore))
}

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
				Message: LosingTTL(string(row.Pattern), *row.KeysBefore, row.WithoutTTLBefore, *row.KeysAfter, row.WithoutTTLAfter),
				Advice:  "Look for a recent change that writes these keys without EX, or overwrites them with SET but no KEEPTTL.",
			})
		}
	}
	return findings
}
