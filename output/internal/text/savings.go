package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
)

type savingsPage struct {
	page
	*savings.Plan
}

// Savings writes a plan for a terminal.
func Savings(w io.Writer, plan *savings.Plan, style view.Style) error {
	p := &savingsPage{page{Style: style}, plan}
	p.damage(p.Sources)
	p.sources(p.Sources)
	p.overview()
	groups := view.StepGroups(plan)
	for _, group := range groups {
		p.steps(group)
	}
	p.owners()
	if len(p.Steps) > 0 {
		p.heading("How, and what gets worse")
	}
	for _, group := range groups {
		for _, step := range group.Steps {
			p.details(step)
		}
	}
	p.bullets("Notes", p.Notes)
	return p.writeTo(w)
}

func (p *savingsPage) overview() {
	if !p.Complete {
		p.line("%s", p.paint(red, view.NoPlan))
		return
	}
	facts := []string{units.Of(p.Keys, "key"), units.Size(p.RestoreBytes) + " of data on " + strings.Join(view.ModelTitles(p.Sources), ", ")}
	if p.UsedMemory > 0 && p.Filter == "" {
		facts = append(facts, units.Size(p.UsedMemory)+" used-mem when saved")
	}
	p.facts(facts)
	p.scope(p.Filter, p.Redacted)
	share := func(bytes int64) string {
		return p.paint(bold, units.Size(bytes)) + " (" + units.Percent(bytes, p.RestoreBytes) + ")"
	}
	switch {
	case len(p.Steps) == 0:
		p.line("\n%s", p.paint(green, view.NothingToSave))
	case p.Total == 0 && p.TotalWithDeletions > 0:
		p.line("\n%s can be freed by deleting data.", share(p.TotalWithDeletions))
	case p.TotalWithDeletions > p.Total:
		p.line("\n%s can be freed without losing data, and %s with deletions.", share(p.Total), share(p.TotalWithDeletions))
	case p.Total > 0:
		p.line("\n%s can be freed without losing data.", share(p.Total))
	}
}

func stepName(s view.Step) string { return fmt.Sprintf("%2d. %s %s", s.Number, s.Title, s.Subject) }

func (p *savingsPage) steps(group view.StepGroup) {
	t := newTable(group.Title, "frees", "", "running", "<effort")
	for _, s := range group.Steps {
		running := ""
		if s.Running > 0 {
			running = units.Size(s.Running)
		}
		t.add(stepName(s), units.Size(s.Bytes), units.Percent(s.Bytes, p.RestoreBytes), running, string(s.Effort))
	}
	p.table(t)
}

func (p *savingsPage) details(s view.Step) {
	if s.Number > 1 {
		p.line("")
	}
	p.line("  %s", p.paint(bold, shorten(stepName(s), longestName)))
	item := func(label string, c color, text string) {
		p.wrapped("      "+p.paint(c, label)+strings.Repeat(" ", 7-len(label)), plain, text)
	}
	keys := units.Count(s.Keys)
	if covers := s.Covers(); covers != "" {
		keys += ", in " + covers
	}
	item("keys", dim, keys)
	if s.Owners != nil {
		item("owners", dim, view.StepOwners(s.Step))
	}
	item("how", dim, s.How)
	for _, command := range s.Commands {
		p.line("%13s%s", "", p.paint(green, command)) // never wrapped, so that it can be pasted
	}
	if s.DeletesData {
		item("loses", red, s.Cost)
	} else {
		item("worse", dim, s.Cost)
	}
}
