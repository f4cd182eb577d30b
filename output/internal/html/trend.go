package html

import (
	"io"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

const secondsPerDay = 86400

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
			span = web.F(`<p class="about">%s to %s</p>`, dateOf(p.Nights[0].SavedAt), dateOf(p.Nights[len(p.Nights)-1].SavedAt))
		}
		p.Head("Growth trend", units.Of(int64(len(p.Nights)), "night"), span,
			web.If(!p.Complete, web.Banner(web.Bad, "Incomplete", "Damaged inputs are left out, and listed below.")),
			filterBanner(p.Filter), p.outlook(), p.headline())
		p.Section("forecast", "Forecast", "Forecast", "The memory that it takes to restore the fullest shard.", web.Card("", "", p.forecast()))
		p.Section("families", "Families", "What grows", "Key families, by the change in their memory each day.", p.families())
		p.Section("nights", "Nights", "Nights", "", p.nights())
		var reasons []string
		for _, input := range p.LeftOut {
			reasons = append(reasons, keyname.Display(input.Name)+": "+input.Reason)
		}
		p.Section("left-out", "Left out", "Left out", "", web.Card("", "", p.sentences(reasons, "input")))
		p.notes(p.Notes)
	})
}

func dateOf(at analyze.Time) string { return time.Unix(int64(at), 0).UTC().Format(time.DateOnly) }

func (p trendPage) outlook() web.HTML {
	tone := web.Notice
	switch p.Outlook {
	case trend.OutlookFull:
		tone = web.Bad
	case trend.OutlookFilling:
		tone = web.Warning
	}
	return web.Banner(tone, "Outlook", web.Text(p.Message))
}

func (p trendPage) headline() web.HTML {
	var stats []web.Stat
	if p.FullAt != 0 {
		stats = append(stats, web.Stat{ID: "full_at", Label: "Full by", Text: dateOf(p.FullAt), Value: int64(p.FullAt), Remark: "at a maxmemory of " + units.Size(p.MaxMemory)})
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

// forecast plots the nights, and the fitted line up to the day when it meets
// maxmemory. A far date is cut off, so that the nights stay apart.
func (p trendPage) forecast() web.HTML {
	const farthest, labels = 8, 6 // times the span of the nights
	if len(p.Nights) == 0 {
		return ""
	}
	first, last := p.Nights[0].SavedAt, p.Nights[len(p.Nights)-1].SavedAt
	most, end := view.Largest(p.Nights, func(n trend.Night) int64 { return n.FullestBytes }), last
	fitted := func(at analyze.Time) int64 {
		return p.Shard.RestoreBytes + int64(float64(p.Shard.BytesPerDay)*float64(at-p.Shard.At)/secondsPerDay)
	}
	if p.Shard != nil {
		if end += (last - first) / 2; p.FullAt != 0 {
			end = min(max(p.FullAt, last), last+farthest*(last-first))
		}
		most = max(most, fitted(end))
	}
	plot, top := web.Plot{Label: "Memory to restore on each night, and its forecast", Tall: true}, int64(0)
	plot.Y, top = web.Scale(max(most, p.MaxMemory), 1024, units.Size)
	x := func(at analyze.Time) float64 { return web.Fraction(int64(at-first), int64(end-first)) }
	y := func(bytes int64) float64 { return web.Fraction(bytes, top) }
	for at := first; at <= end; at += ((end-first)/secondsPerDay/labels + 1) * secondsPerDay {
		plot.X = append(plot.X, web.Tick{At: x(at), Label: dateOf(at)})
	}
	legend := []web.HTML{web.Swatch("first", "measured")}
	if p.MaxMemory > 0 {
		plot.Line(0, y(p.MaxMemory), 1, y(p.MaxMemory), "bad")
		plot.Note(0.01, y(p.MaxMemory), "maxmemory "+units.Size(p.MaxMemory))
	}
	if p.Shard != nil {
		plot.Line(x(p.Shard.At), y(p.Shard.RestoreBytes), 1, y(fitted(end)), "second dashed")
		legend = append(legend, web.Swatch("second", "forecast (dashed)"))
	}
	if p.FullAt != 0 && p.FullAt <= end {
		plot.Dot(x(p.FullAt), y(fitted(p.FullAt)), "bad", p.Message)
		plot.Note(x(p.FullAt), y(fitted(p.FullAt)), "full by "+dateOf(p.FullAt))
	}
	before := p.Nights[0]
	for i, night := range p.Nights {
		if (len(p.Nights)-1-i)%(len(p.Nights)/(4*p.Rows)+1) == 0 {
			plot.Line(x(before.SavedAt), y(before.FullestBytes), x(night.SavedAt), y(night.FullestBytes), "first")
			plot.Dot(x(night.SavedAt), y(night.FullestBytes), "first", view.Minute(night.SavedAt)+": "+units.Size(night.FullestBytes))
			before = night
		}
	}
	return plot.HTML() + web.Legend(legend...)
}

func (p trendPage) families() web.HTML {
	t := web.NewTable("family-table", "key families", "<Family", "Keys now?", "Memory now", "A day")
	shown, more := diff.LargestChanges(p.Patterns, p.Rows)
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
