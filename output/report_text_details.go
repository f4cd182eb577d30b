package output

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
)

// details writes the sections that only Style.All shows.
func (p *reportPage) details() {
	for _, row := range p.Types {
		p.keys("Biggest: "+row.Type, p.Top[row.Type])
		p.keys("Longest: "+row.Type, p.Longest[row.Type])
	}
	p.encodings()
	p.databases(len(p.Databases))
	d := &p.Distributions
	p.histogram("Key sizes", d.Memory, units.Size)
	p.histogram("Elements per collection", d.Elements, units.Count)
	p.histogram("Time to live", d.TTL, units.Span)
	p.histogram("Idle time", d.Idle, units.Span)
	p.expiry()
	p.slots()
	p.restoreParts(&p.Capacity, p.Totals.Rough > 0)
}

func (p *reportPage) encodings() {
	t := newTable("Encodings", "<encoding", "keys", "memory", "average", "<share")
	for _, row := range p.Encodings {
		t.add(row.Type, row.Encoding.String(), units.Count(row.Keys), memoryOf(row.Memory, row.Rough > 0),
			units.Size(row.Average()), p.share(row.Memory, p.Encodings[0].Memory))
	}
	p.table(t)
}

func (p *reportPage) databases(n int) {
	largest := slices.SortedStableFunc(slices.Values(p.Databases), func(a, b summary.DatabaseRow) int { return cmp.Compare(b.Memory, a.Memory) })
	t := newTable("Databases", "keys", "memory", "average", "<share", "no TTL")
	for _, row := range head(largest, n) {
		t.add(fmt.Sprint("db", row.DB), units.Count(row.Keys), units.Size(row.Memory), units.Size(row.Average()),
			p.share(row.Memory, largest[0].Memory), units.Percent(row.WithoutTTL, row.Keys))
	}
	if len(largest) > n {
		t.add("… " + units.Of(int64(len(largest)-n), "more database"))
	}
	p.table(t)
}

// bucketLabel names the range of a histogram's bucket.
func bucketLabel(bucket summary.Bucket, format func(int64) string) string {
	switch {
	case bucket.Below == 0:
		return format(bucket.From) + " or more"
	case bucket.Below == bucket.From+1:
		return format(bucket.From)
	case bucket.From == 0:
		return "under " + format(bucket.Below)
	}
	return format(bucket.From) + " to " + format(bucket.Below)
}

func (p *page) histogram(title string, histogram summary.Histogram, format func(int64) string) {
	t, total := newTable(title, "keys", "<", "memory", "<"), histogram.Total()
	for _, bucket := range histogram {
		t.add(bucketLabel(bucket, format), units.Count(bucket.Keys), bar(bucket.Keys, total.Keys, 2*barWidth),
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
		tags.add(row.Tag.String(), optional(int64(row.Slot), func(slot int64) string { return fmt.Sprint(slot) }), units.Count(row.Keys),
			bounded(row.Memory, row.RowError, false), p.share(row.Memory, p.Totals.Memory))
	}
	p.table(tags)
}

// A restorePart is one line of what a restore takes.
type restorePart struct {
	name  string
	bytes int64
	rough bool
}

func partsOf(restore *memory.Restore, rough bool) []restorePart {
	parts := &restore.Parts
	return slices.DeleteFunc([]restorePart{
		{"values", parts.Values, rough}, {"key names", parts.KeyNames, false}, {"main tables", parts.MainTables, false},
		{"expiry tables", parts.ExpiryTables, false}, {"slot tables", parts.SlotTables, false},
	}, func(part restorePart) bool { return part.bytes <= 0 })
}

func (p *page) restoreParts(restore *memory.Restore, rough bool) {
	t := newTable("To restore", "memory", "share")
	for _, part := range partsOf(restore, rough) {
		t.add(part.name, memoryOf(part.bytes, part.rough), units.Percent(part.bytes, restore.Bytes))
	}
	p.table(t)
}
