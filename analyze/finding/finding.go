package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// The rules that findings come from.
const (
	RuleBigKey        = "big-key"
	RuleBigString     = "big-string"
	RuleBigElement    = "big-element"
	RuleHotKey        = "hot-key"
	RuleBigAndHot     = "big-and-hot"
	RuleNoTTL         = "no-ttl"
	RuleExpirySpike   = "expiry-spike"
	RuleExpired       = "expired"
	RuleFarExpiry     = "far-expiry"
	RuleCold          = "cold"
	RuleStreamBacklog = "stream-backlog"
	RuleEncoding      = "encoding"
	RuleSlotSkew      = "slot-skew"
	RuleShardSkew     = "shard-skew"
	RuleDoubleCount   = "double-count"
)

// Rules lists every rule.
var Rules = []string{
	RuleBigKey, RuleBigString, RuleBigElement, RuleHotKey, RuleBigAndHot, RuleNoTTL, RuleExpirySpike, RuleExpired,
	RuleFarExpiry, RuleCold, RuleStreamBacklog, RuleEncoding, RuleSlotSkew, RuleShardSkew, RuleDoubleCount,
}

// The severities of a finding.
const (
	Notice  = "notice"
	Warning = "warning"
)

// A Finding is one thing that is wrong, with its evidence and remedy. Names in
// its sentences are already escaped for a terminal.
type Finding struct {
	Rule          string       `json:"rule"`
	Severity      string       `json:"severity"`
	Subject       keyname.Text `json:"subject"` // a key, pattern, slot or source
	Message       string       `json:"message"`
	Advice        string       `json:"advice"`
	Command       string       `json:"command,omitempty"` // a next step, safe to paste into a shell
	summary.Tally              // of the keys concerned
	// Stake ranks findings of one severity: the bytes concerned, times their hits if they are hot.
	Stake int64 `json:"stake"`
	// CoveredBy names another rule whose finding says this too, about the same keys.
	CoveredBy string `json:"covered_by,omitempty"`
}

// findingsPerRule keeps thousands of unrelated keys from making thousands of findings.
const findingsPerRule = 50

// All applies every rule to a summary and its families.
func All(s *summary.Summary, families *pattern.Families[summary.FamilyStats]) []Finding {
	var all []Finding
	j := newJudge(s, families)
	for i := range families.Rows {
		family := &families.Rows[i]
		all = j.judgeFamily(all, family.Pattern, &family.Stats)
	}
	all = j.judgeFamily(all, summary.OtherRow, &families.Other)
	all = slices.Concat(all, j.spikeFindings(), j.slotSkew(), j.shardSkew(), DoubleCounts(s))
	Sort(all)
	return all
}

// Listed is All, with the smallest findings of each rule folded into one.
func Listed(s *summary.Summary, families *pattern.Families[summary.FamilyStats]) []Finding {
	findings, listed, rest := []Finding{}, map[string]int{}, map[string][]Finding{}
	for _, finding := range All(s, families) {
		if listed[finding.Rule]++; listed[finding.Rule] <= findingsPerRule {
			findings = append(findings, finding)
		} else {
			rest[finding.Rule] = append(rest[finding.Rule], finding)
		}
	}
	for _, rule := range Rules {
		if len(rest[rule]) > 0 {
			findings = append(findings, foldFindings(rest[rule]))
		}
	}
	Sort(findings)
	return findings
}

// Sort puts warnings first, and then what has most at stake.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(b.Severity, a.Severity), cmp.Compare(b.Stake, a.Stake),
			strings.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
}

func foldFindings(findings []Finding) Finding {
	folded := Finding{Rule: findings[0].Rule, Severity: findings[0].Severity, Subject: summary.OtherRow, Advice: findings[0].Advice}
	for _, finding := range findings {
		folded.Add(finding.Tally)
	}
	folded.Message = fmt.Sprintf("%s of this kind, over %s (%s)",
		units.Of(int64(len(findings)), "smaller finding"), units.Of(folded.Keys, "key"), units.Size(folded.Memory))
	return folded
}

// A judge applies the rules to one report.
type judge struct {
	*summary.Summary
	families             *pattern.Families[summary.FamilyStats]
	spikes               []SpikeRow
	typicalHits, allHits int64
	// The value of each setting that packs every family named, so that one command does not undo another.
	needs map[string]int64
}

func newJudge(s *summary.Summary, families *pattern.Families[summary.FamilyStats]) *judge {
	j := &judge{Summary: s, families: families, spikes: ExpirySpikes(s)}
	j.needs = map[string]int64{}
	for i := range families.Rows {
		family := &families.Rows[i].Stats
		for f := range family.Flags {
			if g := (group{Flagged: &family.Flags[f], family: family}); g.worthPacking() {
				j.needs[g.Flag] = max(j.needs[g.Flag], g.Needs)
			}
		}
	}
	counters := s.Distributions.Freq
	toMedian := (counters.Total().Keys + 1) / 2
	for _, bucket := range counters {
		hits := int64(summary.EstimateHits(int(bucket.From), j.Settings.LfuLogFactor()))
		j.allHits += hits * bucket.Keys
		if toMedian > 0 {
			j.typicalHits = hits
		}
		toMedian -= bucket.Keys
	}
	return j
}

func warningIf(serious bool) string {
	if serious {
		return Warning
	}
	return Notice
}
