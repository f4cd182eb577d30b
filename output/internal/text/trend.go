package text

import (
	"io"

	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Trend writes a trend for a terminal.
func Trend(w io.Writer, result *trend.Trend, style view.Style) error {
	p := &page{Style: style}
	if !result.Complete {
		p.line("%s  Damaged inputs are left out, and listed below.\n", p.paint(red, "INCOMPLETE"))
	}
	headline := units.Of(int64(len(result.Nights)), "night")
	if nights := result.Nights; len(nights) > 1 {
		headline += ", " + view.Minute(nights[0].SavedAt) + " to " + view.Minute(nights[len(nights)-1].SavedAt)
	}
	if result.BytesPerDay != nil {
		headline += "   " + view.SignedSize(*result.BytesPerDay) + " a day by MEMORY USAGE"
	}
	p.line("%s", p.paint(bold, headline))
	p.scope(result.Filter, result.Redacted)
	p.wrapped("", map[string]color{trend.OutlookFull: red, trend.OutlookFilling: yellow}[result.Outlook], result.Message)
	p.shardTrends(result.Shards)
	p.ownerTrends(result.Owners)
	p.familyTrends(result.Patterns)
	p.nights(result.Nights)
	p.bullets("Left out", view.LeftOut(result.LeftOut))
	p.bullets("Notes", result.Notes)
	return p.writeTo(w)
}

func (p *page) shardTrends(shards []*trend.ShardTrend) {
	if len(shards) < 2 {
		return
	}
	t := newTable("Shards", "a day", "now", "<full on")
	for _, shard := range lists.Head(shards, p.rows()) {
		fullAt := ""
		if shard.FullAt != 0 {
			fullAt = units.Date(shard.FullAt)
		}
		t.add(keyname.Display(shard.Name), view.SignedSize(shard.BytesPerDay), units.Size(shard.Bytes), fullAt)
	}
	t.addMore(len(shards)-p.rows(), "shard")
	p.table(t)
}

func (p *page) familyTrends(families []trend.PatternTrend) {
	t := newTable("Key families", "a day", "memory now", "keys now")
	shown, more := growth.Largest(families, p.rows())
	for _, row := range shown {
		t.add(row.Pattern.String(), view.SignedSize(row.BytesPerDay), units.Size(row.Memory), units.Count(row.Keys))
	}
	t.addMore(more, "family")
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
		t.add(view.Minute(night.SavedAt), dumps, units.Count(night.Keys), units.Size(night.Memory), bar(night.Memory, largest, barWidth),
			units.Size(night.RestoreBytes), fullest)
	}
	p.table(t)
}
