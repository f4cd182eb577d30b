package text

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
)

// details writes the sections that only Style.All shows.
func (p *reportPage) details() {
	for _, row := range p.Types {
		p.keys("Biggest: "+row.Type, p.Top[row.Type])
		p.keys("Longest: "+row.Type, p.Longest[row.Type])
	}
	p.encodings()
	p.databases(len(p.Databases))
	p.distributions(&p.Distributions)
	p.expiry()
	p.slots()
	p.restoreParts(&p.Capacity, p.Totals.Rough > 0)
}

func (p *reportPage) encodings() {
	t := newTable("Encodings", "<encoding", "keys", "memory", "average", "<share")
	for _, row := range p.Encodings {
		t.add(row.Type, row.Encoding.String(), units.Count(row.Keys), view.Memory(row.Memory, row.Rough > 0),
			units.Size(row.Average()), p.share(row.Memory, p.Encodings[0].Memory))
	}
	p.table(t)
}

func (p *reportPage) databases(n int) {
	largest := view.Databases(p.Report)
	t := newTable("Databases", "keys", "memory", "average", "<share", "no TTL")
	for _, row := range lists.Head(largest, n) {
		t.add(view.Database(row.DB), units.Count(row.Keys), units.Size(row.Memory), units.Size(row.Average()),
			p.share(row.Memory, largest[0].Memory), units.Percent(row.WithoutTTL, row.Keys))
	}
	t.addMore(len(largest)-n, "database")
	p.table(t)
}

func (p *page) distributions(d *summary.Distributions) {
	p.histogram("Key sizes", d.Memory, units.Size)
	p.histogram("Elements per collection", d.Elements, units.Count)
	p.histogram("Time to live", d.TTL, units.Span)
	p.histogram("Idle time", d.Idle, units.Span)
}

func (p *page) histogram(title string, histogram summary.Histogram, format func(int64) string) {
	t, total := newTable(title, "keys", "<", "memory", "<"), histogram.Total()
	for _, bucket := range histogram {
		t.add(view.BucketLabel(bucket, format), units.Count(bucket.Keys), bar(bucket.Keys, total.Keys, 2*barWidth),
			units.Size(bucket.Memory), bar(bucket.Memory, total.Memory, 2*barWidth))
	}
	p.table(t)
}

func (p *reportPage) expiry() {
	t := newTable("Due to expire", "keys", "memory", "<share")
	for _, point := range p.Expiry {
		t.add("within "+units.Span(point.Within), units.Count(point.Keys), units.Size(point.Memory), p.share(point.Memory, p.Totals.Memory))
	}
	p.table(t)
}

func (p *reportPage) slots() {
	slots := newTable("Largest slots", "keys", "memory", "<share")
	for _, row := range p.Slots {
		slots.add(fmt.Sprint(row.Slot), units.Count(row.Keys), units.Size(row.Memory), p.share(row.Memory, p.Slots[0].Memory))
	}
	p.table(slots)
	tags := newTable("Hash tags", "slot", "keys", "memory", "<share")
	for _, row := range p.Tags {
		tags.add(row.Tag.String(), view.Optional(int64(row.Slot), view.Slot), units.Count(row.Keys),
			view.Bounded(row.Memory, row.RowError, false), p.share(row.Memory, p.Totals.Memory))
	}
	p.table(tags)
}

func (p *page) restoreParts(restore *summary.Restore, rough bool) {
	t := newTable("To restore", "memory", "share")
	for _, part := range view.RestoreParts(restore, rough) {
		t.add(part.Name, view.Memory(part.Bytes, part.Rough), units.Percent(part.Bytes, restore.Bytes))
	}
	p.table(t)
}
