package output

import (
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// TrendFormats are the ways to write the growth over many nights.
var TrendFormats = Formats[*trend.Trend]{
	{"text", TrendText},
	{"json", JSON[*trend.Trend]},
	{"html", TrendHTML},
}

// TrendText writes a trend for a terminal.
func TrendText(w io.Writer, result *trend.Trend, style Style) error {
	p := &page{Style: style}
	if !result.Complete {
		p.line("%s  Damaged inputs are left out, and listed below.\n", p.paint(red, "INCOMPLETE"))
	}
	headline := units.Of(int64(len(result.Nights)), "night")
	if nights := result.Nights; len(nights) > 1 {
		headline += ", " + nightOf(nights[0].SavedAt) + " to " + nightOf(nights[len(nights)-1].SavedAt)
	}
	if result.BytesPerDay != nil {
		headline += "   " + signedSize(*result.BytesPerDay) + " a day by MEMORY USAGE"
	}
	p.line("%s", p.paint(bold, headline))
	if result.Filter != "" {
		p.wrapped("", 0, "", "Only keys that pass "+result.Filter)
	}
	p.wrapped("", 0, map[string]color{trend.OutlookFull: red, trend.OutlookFilling: yellow}[result.Outlook], result.Message)
	p.familyTrends(result.Patterns)
	p.nights(result.Nights)
	if len(result.LeftOut) > 0 {
		p.heading("Left out")
	}
	for _, input := range result.LeftOut {
		p.wrapped("  - ", 4, "", keyname.Display(input.Name)+": "+keyname.Printable(input.Reason))
	}
	p.notes(result.Notes)
	return p.writeTo(w)
}

func nightOf(at analyze.Time) string { return savedAt(&summary.Source{SavedAt: at}) }

func (p *page) familyTrends(families []trend.PatternTrend) {
	t := newTable("Key families", "a day", "memory now", "keys now")
	shown, more := diff.LargestChanges(families, p.rows())
	for _, row := range shown {
		t.add(row.Pattern.String(), signedSize(row.BytesPerDay), units.Size(row.Memory), units.Count(row.Keys))
	}
	if more > 0 {
		t.add("… " + units.Of(int64(more), "more family"))
	}
	p.table(t)
}

func (p *page) nights(nights []trend.Night) {
	title, largest, sharded := "Nights", int64(0), false
	if len(nights) > p.rows() {
		title, nights = "Last nights", nights[len(nights)-p.rows():]
	}
	for _, night := range nights {
		largest, sharded = max(largest, night.Memory), sharded || night.Dumps > 1
	}
	t := newTable(title, "dumps", "keys", "memory", "<", "to restore", "fullest shard")
	for _, night := range nights {
		dumps, fullest := "", ""
		if sharded {
			dumps, fullest = units.Count(int64(night.Dumps)), units.Size(night.FullestBytes)
		}
		t.add(nightOf(night.SavedAt), dumps, units.Count(night.Keys), units.Size(night.Memory), bar(night.Memory, largest, barWidth),
			units.Size(night.RestoreBytes), fullest)
	}
	p.table(t)
}
