package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/pattern"
)

// A judge applies the rules to one summary.
type judge struct {
	*aggregate.Summary
	families  *pattern.Families[aggregate.FamilyStats]
	groups    map[string][]group // by rule
	describer *aggregate.Describer
}

// Apply applies every rule to a summary and its families.
func Apply(s *aggregate.Summary, families *pattern.Families[aggregate.FamilyStats]) (all []finding.Finding) {
	j := &judge{s, families, map[string][]group{}, s.Describer()}
	for name, family := range j.eachFamily {
		family = resolveShared(family, s.SharedIntegers)
		for i := range family.Flags {
			r := ruleOf(family.Flags[i].Flag)
			j.groups[r] = append(j.groups[r], group{&family.Flags[i], name, family, j.describe(name, family)})
		}
	}
	for _, r := range table {
		all = append(all, j.apply(r)...)
	}
	sortFindings(all)
	return all
}

func (j *judge) eachFamily(yield func(string, *aggregate.FamilyStats) bool) {
	for i := range j.families.Rows {
		if row := &j.families.Rows[i]; !yield(row.Pattern, &row.Stats) {
			return
		}
	}
	yield(summary.OtherRow, &j.families.Other)
}

func (j *judge) apply(r *rule) (findings []finding.Finding) {
	if r.find != nil {
		findings = r.find(j)
	} else {
		findings = make([]finding.Finding, 0, len(j.groups[r.name]))
		for _, g := range j.groups[r.name] {
			f := finding.Finding{Subject: g.subject(), Tally: g.Tally, Stake: g.Memory}
			if r.word(j, &f, g); f.Message != "" {
				findings = append(findings, f)
			}
		}
	}
	var ungraded []*finding.Finding
	for i := range findings {
		if findings[i].Rule = r.name; findings[i].Severity == "" {
			ungraded = append(ungraded, &findings[i])
		}
	}
	j.grade(r, ungraded)
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity == "" })
}

// grade gives findings the severity that each reaches alone. Those that
// reach less are then graded together, so that many small faults count as
// one large one would.
func (j *judge) grade(r *rule, findings []*finding.Finding) {
	for _, severity := range []string{finding.Warning, finding.Notice} {
		var rest []*finding.Finding
		var sum finding.Finding
		for _, f := range findings {
			if r.grade(j, f) == severity {
				f.Severity = severity
			} else {
				rest = append(rest, f)
				addFinding(&sum, f)
			}
		}
		if findings = rest; len(rest) > 0 && r.grade(j, &sum) == severity {
			for _, f := range rest {
				f.Severity = severity
			}
			return
		}
	}
}

func addFinding(f *finding.Finding, other *finding.Finding) {
	f.Add(other.Tally)
	f.Stake += min(other.Stake, math.MaxInt64-f.Stake)
}

// sortFindings puts what has most at stake first.
func sortFindings(findings []finding.Finding) {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Stake, a.Stake), strings.Compare(b.Severity, a.Severity),
			strings.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
}

func warningIf(serious bool) string {
	if serious {
		return finding.Warning
	}
	return finding.Notice
}

func noticeIf(worthSaying bool) string {
	if worthSaying {
		return finding.Notice
	}
	return ""
}
