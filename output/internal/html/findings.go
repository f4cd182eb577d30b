package html

import (
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// findingsSection shows the first few, and folds the others away.
func (p page) findingsSection(findings []finding.Finding) {
	const inView = 4
	var rows, repeats []web.HTML
	uncovered := map[string]int64{}
	for _, f := range findings {
		if f.CoveredBy == "" {
			uncovered[f.Severity]++
		}
	}
	for _, f := range lists.Head(findings, p.Rows) {
		if f.CoveredBy == "" {
			rows = append(rows, findingRow(&f))
		} else {
			repeats = append(repeats, findingRow(&f))
		}
	}
	first := lists.Head(rows, inView)
	if len(rows) <= inView+1 {
		first = rows
	}
	p.Section("findings", "Findings", "Findings", view.CountFindings(uncovered, ""), web.Card("", "", web.Join(first...),
		web.Folded(units.Of(int64(len(rows)-len(first)), "more finding"), web.Join(rows[len(first):]...)),
		web.Folded(units.Of(int64(len(repeats)), "finding")+" that others already cover", web.Join(repeats...)),
		leftOut(p.Rows, len(findings), "finding")))
}

func findingRow(f *finding.Finding) web.HTML {
	tone, rule := web.Notice, f.Rule
	if f.Severity == finding.Warning {
		tone = web.Warning
	}
	if f.CoveredBy != "" {
		rule += ", covered by " + f.CoveredBy
	}
	var parts []string
	for _, part := range f.Parts {
		parts = append(parts, part.Message)
	}
	body := web.Caption(f.Advice) + web.Folded("The "+units.Of(int64(len(parts)), "largest part"), web.List(parts))
	return web.Article(web.Badge(tone, f.Severity), rule, web.Sentence(f.Message), body, f.Command)
}
