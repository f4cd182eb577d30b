package check

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/scan"
)

// An unexemptCollector gathers what findings are made from, over the keys that are not allowed.
type unexemptCollector struct {
	checker  *Checker
	scanner  *scan.Scanner
	families *collect.FamilyCollector
	slots    *collect.SlotCollector
	kept     scan.Batch
}

func newUnexemptCollector(c *Checker, scanner *scan.Scanner) *unexemptCollector {
	return &unexemptCollector{
		checker: c, scanner: scanner,
		families: collect.NewFamilyCollector(&c.settings, scanner.Now()), slots: collect.NewSlotCollector(scanner.Model(), scanner.Now()),
	}
}

func (u *unexemptCollector) add(all *scan.Batch) {
	b := &u.kept
	b.Reset(u.scanner)
	for i := range uint16(all.Count) {
		if k := all.Key(i); !u.checker.allows(k.Name) {
			*b.NextKey() = *k
			b.AddNext()
		}
	}
	b.Survey(u.families.Now)
	u.families.Add(b)
	u.slots.Add(b)
}

func (u *unexemptCollector) finish(s *summary.Summary) {
	u.families.Finish(s)
	own := summary.Summary{Sources: make([]summary.SourceSummary, 1)} // what the slots say of the source must cover all its keys
	u.slots.Finish(&own)
	s.Slots, s.Tags = own.Slots, own.Tags
}

func (c *Checker) judgeFindings(check *Check, s *summary.Summary) error {
	if len(c.limits.FailOn) == 0 {
		return nil
	}
	var breaches []Breach
	for _, rule := range finding.Rules {
		if reason := finding.CannotRun(rule, s); reason != "" && check.Complete && c.limits.failsOn(rule, finding.Warning) {
			breach := newBreach(wholeSnapshot, summary.Absent, 0, "%s could not be checked: %s", rule, reason)
			breach.Rule = rule
			breaches = append(breaches, breach)
		}
	}
	findings := finding.All(s, s.Families())
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return strings.Compare(b.Severity, a.Severity) }) // warnings first
	for _, f := range findings {
		if !c.limits.failsOn(f.Rule, f.Severity) {
			continue
		}
		if c.saved != "" && len(c.allow) > 0 {
			exempt, err := c.exemptsRedacted(f)
			if err != nil && check.Complete {
				return err
			} else if exempt {
				continue
			}
		}
		breach := newBreach(string(f.Subject), f.Keys, 0, "%s: %s", f.Rule, f.Message)
		breach.Rule = f.Rule
		breaches = append(breaches, breach)
	}
	check.recordAll(LimitFailOn, breaches)
	return nil
}
