package html

import (
	"io"

	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

type savingsPage struct {
	page
	*savings.Plan
}

// Savings writes a plan as one page.
func Savings(w io.Writer, plan *savings.Plan, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p := savingsPage{page{blank}, plan}
		p.Head("Savings plan", titleOf(p.Sources), p.about(p.Sources), scope(p.Filter, p.Redacted), p.headline())
		for _, group := range view.StepGroups(plan) {
			p.steps(group)
		}
		p.savers()
		p.notes(p.Notes)
	})
}

func (p savingsPage) headline() web.HTML {
	if !p.Complete {
		return web.Banner(web.Bad, view.NoPlan, "")
	}
	total := func(id, label string, bytes int64) web.Stat {
		return web.Stat{ID: id, Label: label, Text: units.Size(bytes), Value: bytes, Remark: units.Percent(bytes, p.RestoreBytes) + " of the data"}
	}
	data := restoreStat(p.RestoreBytes, false, true, p.Sources)
	data.Label = "The data now"
	keys := web.Stat{ID: "total_keys", Label: "Keys", Text: units.Count(p.Keys), Value: p.Keys}
	if len(p.Steps) == 0 {
		return web.Stats(data, keys) + web.Banner(web.Good, view.NothingToSave, "")
	}
	stats := []web.Stat{total("total", "Freed without losing data", p.Total)}
	if p.TotalWithDeletions > p.Total {
		stats = append(stats, total("total_with_deletions", "Freed with deletions too", p.TotalWithDeletions))
	}
	return web.Stats(append(stats, data, keys)...)
}

func (p savingsPage) steps(group view.StepGroup) {

	t := web.NewTable(group.ID+"-table", "steps", "<Step", "Frees", "Running total", "Keys?", "<Effort")
	var details []web.HTML
	for _, s := range lists.Head(group.Steps, p.Rows) {
		title := web.F("%d. %s %s", s.Number, s.Title, web.Label(string(s.Subject)))
		running := web.Cell{}
		if s.Running > 0 {
			running = sizeCell(s.Running)
		}
		t.Add(web.Cell{Markup: title}, p.Bar(s.Bytes, p.Steps[0].Bytes, "first", units.Size(s.Bytes)), running, countCell(s.Keys), web.Words(string(s.Effort)))
		tone, cost := web.Notice, "What gets worse"
		if s.DeletesData {
			tone, cost = web.Warning, "What is lost"
		}
		body := web.F("<p>%s</p>", s.How) + web.Caption(cost+": "+s.Cost) +
			web.If(s.Covers() != "", web.Caption("In "+s.Covers())) + web.If(s.Owners != nil, web.Caption("Owners: "+view.StepOwners(s.Step)))
		details = append(details, web.Article(web.Badge(tone, units.Size(s.Bytes)), s.Measure, title, body, s.Commands...))
	}
	p.Section(group.ID, group.Link, group.Title, group.Caption, web.Card("", "", t.HTML(), leftOut(p.Rows, len(group.Steps), "step")), web.Card("", "", details...))
}
