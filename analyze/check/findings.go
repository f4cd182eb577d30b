package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/diff"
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
	for i := range s.Slots { // a slot with only allowed keys is not a missing one
		s.Slots[i].Tally = summary.Tally{}
	}
	s.Slots, s.Tags = s.Slots.Plus(own.Slots), own.Tags
}

// Rules lists what [Limits] can fail on.
var Rules = append(slices.Clone(finding.Rules), diff.RuleLosingTTL)

// lostTTLs finds the families that have begun to lose their TTLs since the baseline, if that is a breach.
func (c *Checker) lostTTLs(check *Check, s, baseline *summary.Summary) (breaches []Breach, _ error) {
	if !c.limits.failsOn(diff.RuleLosingTTL, finding.Warning) || !check.Complete {
		return nil, nil
	} else if baseline == nil {
		return nil, errors.New("the rule " + diff.RuleLosingTTL + " needs a baseline")
	}
	c.adoptSettings(baseline)
	tonight := *s // a copy, since a comparison edits redacted summaries
	tonight.Sources, tonight.Shapes.Rows = slices.Clone(s.Sources), slices.Clone(s.Shapes.Rows)
	d, err := diff.New(baseline, &tonight, 1)
	if err != nil {
		return nil, err
	}
	named := d.Findings
	if c.Redact {
		d.Redact()
	}
	for i, f := range d.Findings {
		allowed := slices.ContainsFunc(c.limits.Allow, func(glob string) bool { return covers(glob, string(named[i].Subject)) })
		if f.Rule == diff.RuleLosingTTL && !allowed {
			breaches = append(breaches, breachOf(&f))
		}
	}
	return breaches, nil
}

func breachOf(f *finding.Finding) Breach {
	breach := newBreach(string(f.Subject), f.Keys, 0, "%s: %s", f.Rule, f.Message)
	breach.Rule = f.Rule
	return breach
}

// judgeFindings records the findings that are breaches, after those given.
func (c *Checker) judgeFindings(check *Check, s *summary.Summary, breaches []Breach) error {
	if len(c.limits.FailOn) == 0 {
		return nil
	}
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
		breaches = append(breaches, breachOf(&f))
	}
	check.recordAll(LimitFailOn, breaches)
	return nil
}
