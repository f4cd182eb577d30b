package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/rules"
)

// Rules lists what [Limits] can fail on.
var Rules = slices.Concat(rules.Names, diff.Rules)

// NeedsBaseline returns a rule to fail on that compares two snapshots, or "".
func (l *Limits) NeedsBaseline() string {
	if at := slices.IndexFunc(diff.Rules, func(rule string) bool { return l.FailsOn(rule, finding.Warning) }); at >= 0 {
		return diff.Rules[at]
	}
	return ""
}

// changeBreaches returns the findings on the change since the baseline that are breaches.
func (c *Checker) changeBreaches(check *Check, s, unexempt, baseline *analyze.Summary) (breaches []Breach, err error) {
	if rule := c.limits.NeedsBaseline(); rule == "" || !check.Complete {
		return nil, nil
	} else if baseline == nil {
		return nil, errors.New("the rule " + rule + " needs a baseline")
	}
	if c.saved == "" && c.unexemptBefore.hasAllOf(baseline) { // both sides must lack the allowed keys, or neither
		if baseline, err = c.unexemptBefore.withoutAllowedKeys(baseline); err != nil {
			return nil, err
		}
		s = unexempt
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
		if c.limits.FailsOn(f.Rule, f.Severity) && !globs.Cover(c.limits.Allow, string(named[i].Subject)) {
			breaches = append(breaches, breachOf(&f))
		}
	}
	if d.LossUnknown != "" && c.limits.FailsOn(diff.RuleLostKeys, finding.Warning) {
		breaches = append(breaches, uncheckedBreach(diff.RuleLostKeys, d.LossUnknown))
	}
	return breaches, nil
}

func uncheckedBreach(rule, reason string) Breach {
	breach := newBreach(wholeSnapshot, summary.Absent, 0, "%s could not be checked: %s", rule, reason)
	breach.Rule = rule
	return breach
}

func breachOf(f *finding.Finding) Breach {
	breach := newBreach(string(f.Subject), f.Keys, 0, "%s: %s", f.Rule, f.Message)
	breach.Rule = f.Rule
	return breach
}

// judgeFindings records the findings that are breaches, after those given.
func (c *Checker) judgeFindings(check *Check, s *analyze.Summary, breaches []Breach) error {
	if len(c.limits.FailOn) == 0 {
		return nil
	}
	for _, rule := range rules.Names {
		if reason := rules.CannotRun(rule, s); reason != "" && check.Complete && c.limits.FailsOn(rule, finding.Warning) {
			breaches = append(breaches, uncheckedBreach(rule, reason))
		}
	}
	findings := rules.Apply(s, s.Families())
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return strings.Compare(b.Severity, a.Severity) }) // warnings first
	for _, f := range findings {
		if !c.limits.FailsOn(f.Rule, f.Severity) {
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
