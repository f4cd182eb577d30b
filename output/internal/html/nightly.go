package html

import (
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// nightKind is also how a state folder knows the page for its own.
const nightKind = "Nightly backup check"

type nightPage struct {
	page
	*nightly.Night
}

// Night writes the page to forward: six answers, and then the details of each.
func Night(w io.Writer, night *nightly.Night, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p, r := nightPage{page{blank}, night}, night.Report
		if r == nil {
			p.Head(nightKind, "No result", web.Banner(web.Bad, "The last check has not finished",
				"It is still running, or it failed or was stopped. Until one finishes, nothing says that the backup is good."))
			return
		}
		p.Rows = max(p.Rows/4, 1) // it has the tables of five pages
		title := "Backup of " + units.Date(p.SavedAt)
		if p.SavedAt == 0 {
			title = "Backup of unknown date"
		}
		p.Head(nightKind, title, web.If(p.Complete, p.about(r.Sources)), web.StaleNotice(int64(p.SavedAt)), p.topAlarms(), p.answers(), scope(r.Filter, r.Redacted))
		p.Section("alarms", "Alarms", "Alarms", view.CountAlarms(p.Alarms), p.alarms())
		if !p.Complete {
			return
		}
		p.details()
		notes := slices.Concat(p.Notes, r.Notes, reportPage{p.page, r}.marks(), p.Trend.Notes, p.Capacity.Notes)
		if p.Savings != nil {
			notes = append(notes, p.Savings.Notes...)
		}
		seen := map[string]bool{}
		p.notes(slices.DeleteFunc(notes, func(note string) (repeat bool) {
			repeat, seen[note] = seen[note], true
			return repeat
		}))
	})
}

func (p nightPage) details() {
	report, forecast, machine := reportPage{p.page, p.Report}, trendPage{p.page, p.Trend}, capacityPage{p.page, p.Capacity, p.Report.Totals.Rough > 0}
	var chart web.HTML
	if len(p.Trend.Nights) > 1 {
		chart = web.Card("", "", forecast.forecast())
	}
	p.Section("forecast", "Forecast", "When memory runs out", "The server that fills first, or else the fullest.",
		forecast.outlook(), chart, web.Folded("Each night", forecast.nights()))
	if p.Growth != nil {
		p.Section("growth", "Growth", "What grew, and what shrank", "Key families, since "+view.Minute(p.Growth.Since)+".", p.growth())
	}
	report.owners()
	report.treemap()
	if p.Savings != nil {
		for _, group := range view.StepGroups(p.Savings) {
			savingsPage{p.page, p.Savings}.steps(group)
		}
	}
	p.Section("machine", "Machine", "The machine for today's data", "", machine.doubt(), machine.machine())
	p.findingsSection(p.Report.Findings)
	p.Section("shards", "Shards", "Shards", "", report.shards())
}

func (p nightPage) growth() web.HTML {
	t := web.NewTable("family-table", "changes by family", "<Family", "Keys?", "Before?", "After", "Growth")
	shown, _ := growth.Largest(p.Growth.Patterns, p.Rows)
	largest := largestChange(shown)
	for _, row := range shown {
		t.Add(p.nameCell(string(row.Pattern)), web.Figure(row.After.Keys, view.CountChange(row.Before.Keys, row.After.Keys)),
			sizeCell(row.Before.Memory), sizeCell(row.After.Memory), p.growthCell(row.Bytes(), largest, view.SignedSize(row.Bytes())))
	}
	return web.Card("", "", t.HTML())
}

// topAlarms is the start of the list, for the first screen.
func (p nightPage) topAlarms() web.HTML {
	const shown = 2
	var texts []string
	tone := web.Warning
	for i := range p.Alarms {
		if texts = append(texts, web.Clip(p.Alarms[i].Message, 300)); p.Alarms[i].SpoilsBackup() {
			tone = web.Bad
		}
	}
	return web.If(len(texts) > 0, web.Banner(tone, view.CountAlarms(p.Alarms), web.List(lists.Head(texts, shown))+
		web.If(len(texts) > shown, `<a href="#alarms">All alarms</a>`)))
}

func (p nightPage) alarms() web.HTML {
	var rows []web.HTML
	listed := map[string]int{}
	for i := range p.Alarms {
		a := &p.Alarms[i]
		if listed[a.Alarm]++; listed[a.Alarm] > max(p.Rows/5, 1) && !a.New || len(rows) == p.Rows {
			continue
		}
		tone, age := web.Warning, "new"
		if a.SpoilsBackup() {
			tone = web.Bad
		}
		if !a.New {
			age = "standing"
		}
		since := web.If(!a.New && a.Since != 0, web.Caption("Since "+units.Date(a.Since)+"."))
		rows = append(rows, web.Article(web.Badge(tone, age), a.Alarm, web.Sentence(a.Message), since))
	}
	rows = append(rows, leftOut(len(rows), len(p.Alarms), "alarm"))
	for _, hint := range p.Hints {
		rows = append(rows, web.Caption(hint))
	}
	return web.Card("", "", rows...)
}
