package html

import (
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

var figureNames = map[string]string{trend.FigureUsedMem: "used-mem", trend.FigureRestore: "Memory to restore"}

type trendPage struct {
	page
	*trend.Trend
}

// Trend writes a trend as one page.
func Trend(w io.Writer, trend *trend.Trend, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p := trendPage{page{blank}, trend}
		var span web.HTML
		if len(p.Nights) > 1 {
			span = web.F(`<p class="about">%s to %s</p>`, units.Date(p.Nights[0].SavedAt), units.Date(p.Nights[len(p.Nights)-1].SavedAt))
		}
		p.Head("Growth trend", units.Of(int64(len(p.Nights)), "night"), span,
			web.If(!p.Complete, web.Banner(web.Bad, "Incomplete", "Damaged inputs are left out, and listed below.")),
			scope(p.Filter, p.Redacted), p.outlook(), p.headline())
		p.Section("forecast", "Forecast", "Forecast", "The shard that fills first, or else the fullest.", web.Card("", "", p.forecast()))
		p.ownerTrends(p.Owners)
		p.Section("families", "Families", "What grows", "Key families, by the recent change in their memory each day.", p.families())
		p.Section("nights", "Nights", "Nights", "", p.nights())
		p.Section("left-out", "Left out", "Left out", "", web.Card("", "", p.sentences(view.LeftOut(p.LeftOut), "input")))
		p.notes(p.Notes)
	})
}

func (p trendPage) outlook() web.HTML {
	tone := web.Notice
	switch {
	case p.Outlook == trend.OutlookFull:
		tone = web.Bad
	case p.Outlook == trend.OutlookFilling || len(p.Stale) > 0:
		tone = web.Warning
	}
	return web.Banner(tone, "Outlook", web.Text(p.Message))
}

func (p trendPage) headline() web.HTML {
	var stats []web.Stat
	if p.FullAt != 0 {
		stats = append(stats, web.Stat{ID: "full_at", Label: "Full by", Text: units.Date(p.FullAt), Value: int64(p.FullAt), Remark: "at a maxmemory of " + units.Size(p.MaxMemory)})
	}
	if perDay := p.BytesPerDay; perDay != nil {
		stats = append(stats, web.Stat{ID: "bytes_per_day", Label: "Growth a day", Text: view.SignedSize(*perDay), Value: *perDay, Remark: "by MEMORY USAGE"})
	}
	if len(p.Nights) > 0 {
		last := &p.Nights[len(p.Nights)-1]
		stats = append(stats,
			web.Stat{ID: "restore_bytes", Label: "Memory to restore", Text: units.Size(last.RestoreBytes), Value: last.RestoreBytes, Remark: "on the last night"},
			web.Stat{ID: "total_keys", Label: "Keys", Text: units.Count(last.Keys), Value: last.Keys, Remark: "on the last night"})
	}
	return web.Stats(stats...)
}

func (p trendPage) forecast() web.HTML {
	const labels = 6
	c := p.Chart
	if c == nil {
		return ""
	}
	plot, top := web.Plot{Label: figureNames[c.Figure] + " on each night, and its forecast", Tall: true}, int64(0)
	plot.Y, top = web.Scale(c.Top, 1024, units.ShortSize)
	x := func(at analyze.Time) float64 { return web.Fraction(int64(at-c.From), int64(c.Until-c.From)) }
	y := func(bytes int64) float64 { return web.Fraction(bytes, top) }
	for at := c.From; at <= c.Until; at += ((c.Until-c.From)/units.Day/labels + 1) * units.Day {
		plot.X = append(plot.X, web.Tick{At: x(at), Label: units.Date(at)})
	}
	legend := []web.HTML{web.Swatch("first", figureNames[c.Figure])}
	if p.MaxMemory > 0 {
		plot.Line(0, y(p.MaxMemory), 1, y(p.MaxMemory), "bad")
		plot.Note(0.01, y(p.MaxMemory), "maxmemory "+units.Size(p.MaxMemory))
	}
	for i := 1; i < len(c.Forecast); i++ {
		from, to := c.Forecast[i-1], c.Forecast[i]
		if plot.Line(x(from.At), y(from.Bytes), x(to.At), y(to.Bytes), "second dashed"); to.At == p.FullAt {
			plot.Dot(x(to.At), y(to.Bytes), "bad", p.Message)
			plot.Note(x(to.At), y(to.Bytes), "full by "+units.Date(to.At))
		}
	}
	if len(c.Forecast) > 0 {
		legend = append(legend, web.Swatch("second", "Forecast (dashed)"))
	}
	before := c.Measured[0]
	for i, point := range c.Measured {
		if (len(c.Measured)-1-i)%(len(c.Measured)/(4*p.Rows)+1) == 0 {
			plot.Line(x(before.At), y(before.Bytes), x(point.At), y(point.Bytes), "first")
			plot.Dot(x(point.At), y(point.Bytes), "first", view.Minute(point.At)+": "+units.Size(point.Bytes))
			before = point
		}
	}
	return plot.HTML() + web.Legend(legend...)
}

func (p trendPage) families() web.HTML {
	t := web.NewTable("family-table", "key families", "<Family", "Keys now?", "Memory now", "A day")
	shown, more := growth.Largest(p.Patterns, p.Rows)
	largest := largestChange(shown)
	for _, row := range shown {
		t.Add(p.nameCell(string(row.Pattern)), countCell(row.Keys), sizeCell(row.Memory), p.growthCell(row.BytesPerDay, largest, view.SignedSize(row.BytesPerDay)))
	}
	return web.Card("", "", t.HTML(), leftOut(len(shown), len(shown)+more, "changing family"))
}

func (p trendPage) nights() web.HTML {
	t := web.NewTable("night-table", "nights", "<Saved", "Dumps?", "Fullest shard?", "Keys?", "Memory", "To restore")
	largest := view.Largest(p.Nights, func(n trend.Night) int64 { return n.RestoreBytes })
	sharded := view.Largest(p.Nights, func(n trend.Night) int64 { return int64(n.Dumps) }) > 1
	for i := range min(len(p.Nights), 2*p.Rows) {
		night := &p.Nights[len(p.Nights)-1-i]
		var dumps, fullest web.Cell
		if sharded {
			dumps, fullest = countCell(int64(night.Dumps)), sizeCell(night.FullestBytes)
		}
		t.Add(web.Figure(int64(night.SavedAt), view.Minute(night.SavedAt)), dumps, fullest, countCell(night.Keys), sizeCell(night.Memory),
			p.Bar(night.RestoreBytes, largest, "first", units.Size(night.RestoreBytes)))
	}
	return web.Card("", "", t.HTML(), leftOut(2*p.Rows, len(p.Nights), "night"))
}
