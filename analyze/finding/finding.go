package finding

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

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
	// Stake ranks findings: the bytes concerned, times their hits if they are hot.
	Stake int64 `json:"stake"`
	// CoveredBy names another rule whose finding says this too, about the same keys.
	CoveredBy string `json:"covered_by,omitempty"`
	// Parts are the largest of the like findings that this one sums, if it does.
	Parts []Finding `json:"parts,omitempty"`
}

// A judge applies the rules to one summary.
type judge struct {
	*summary.Summary
	families  *pattern.Families[summary.FamilyStats]
	groups    map[string][]group // by rule
	describer *summary.Describer
}

// All applies every rule to a summary and its families.
func All(s *summary.Summary, families *pattern.Families[summary.FamilyStats]) (all []Finding) {
	j := &judge{s, families, map[string][]group{}, s.Describer()}
	for name, family := range j.eachFamily {
		family = settleShared(family, s.SharedIntegers)
		for i := range family.Flags {
			r := ruleOf(family.Flags[i].Flag)
			j.groups[r] = append(j.groups[r], group{&family.Flags[i], name, family, j.describe(name, family)})
		}
	}
	for _, r := range rules {
		all = append(all, j.apply(r)...)
	}
	sortFindings(all)
	return all
}

func (j *judge) eachFamily(yield func(string, *summary.FamilyStats) bool) {
	for i := range j.families.Rows {
		if row := &j.families.Rows[i]; !yield(row.Pattern, &row.Stats) {
			return
		}
	}
	yield(summary.OtherRow, &j.families.Other)
}

func (j *judge) apply(r *rule) (findings []Finding) {
	if r.find != nil {
		findings = r.find(j)
	} else {
		for _, g := range j.groups[r.name] {
			f := Finding{Subject: g.subject(), Tally: g.Tally, Stake: g.Memory}
			if r.word(j, &f, g); f.Message != "" {
				findings = append(findings, f)
			}
		}
	}
	var ungraded []*Finding
	for i := range findings {
		if findings[i].Rule = r.name; findings[i].Severity == "" {
			ungraded = append(ungraded, &findings[i])
		}
	}
	j.grade(r, ungraded)
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity == "" })
}

// grade gives findings the severity that each reaches alone. Those that
// reach less are then graded together, so that many small faults count as
// one large one would.
func (j *judge) grade(r *rule, findings []*Finding) {
	for _, severity := range []string{Warning, Notice} {
		var rest []*Finding
		var sum Finding
		for _, f := range findings {
			if r.grade(j, f) == severity {
				f.Severity = severity
			} else {
				rest = append(rest, f)
				sum.add(f)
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

func (f *Finding) add(other *Finding) {
	f.Add(other.Tally)
	f.Stake += min(other.Stake, math.MaxInt64-f.Stake)
}

// sortFindings puts what has most at stake first.
func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Stake, a.Stake), strings.Compare(b.Severity, a.Severity),
			strings.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
}

func warningIf(serious bool) string {
	if serious {
		return Warning
	}
	return Notice
}

func noticeIf(worthSaying bool) string {
	if worthSaying {
		return Notice
	}
	return ""
}
