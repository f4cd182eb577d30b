package html

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

func (p reportPage) shards() web.HTML {
	if len(p.Sources) == 1 {
		return ""
	}
	t := web.NewTable("shard-table", "shards", "<Dump", "<Server?", "<Saved?", "<Checksum?", "Keys", "To restore?", "Memory", "Share")
	largest := view.Largest(p.Sources, func(s summary.Source) int64 { return s.Memory })
	for _, s := range lists.Head(p.Sources, 2*p.Rows) {
		t.Add(web.Cell{Markup: web.Label(s.Name)}, web.Words(s.Product()), web.Words(view.Minute(s.SavedAt)), web.Words(view.Checksum(&s)),
			countCell(s.Keys), sizeCell(s.RestoreBytes), sizeCell(s.Memory), p.share(s.Memory, largest, "first"))
	}
	return web.Card("Shards", "", t.HTML(), leftOut(2*p.Rows, len(p.Sources), "shard"))
}

func (p reportPage) slotRange() web.HTML {
	const ranges, labels = 128, 4
	if len(p.Slots) == 0 {
		return ""
	}
	bins := view.Bins(p.Summary.Slots, ranges)
	plot, top := memoryColumns("Memory across the hash slots", bins, func(b summary.Bucket) string { return fmt.Sprintf("Slots %d to %d", b.From, b.Below-1) })
	for i := range labels + 1 {
		plot.X = append(plot.X, web.Tick{At: float64(i) / labels, Label: fmt.Sprint(min(i*keyname.Slots/labels, keyname.Slots-1))})
	}
	first := p.Slots[0]
	if bin := first.Slot * ranges / keyname.Slots; first.Memory > bins[bin].Memory/2 {
		plot.Note((float64(bin)+0.5)/ranges, web.Fraction(bins[bin].Memory, top), fmt.Sprintf("slot %d: %s", first.Slot, units.Size(first.Memory)))
	}
	return web.Card("Memory across the slots", fmt.Sprintf("Each column is %d slots. A cluster cannot spread one slot over two shards.", keyname.Slots/ranges), plot.HTML())
}

func (p reportPage) slots() web.HTML {
	t := web.NewTable("slot-table", "slots", "<Slot", "Keys", "Memory", "Share")
	for _, row := range lists.Head(p.Slots, p.Rows) {
		t.Add(slotCell(row.Slot), countCell(row.Keys), sizeCell(row.Memory), p.share(row.Memory, p.Slots[0].Memory, "first"))
	}
	return web.Card("Largest slots", "", t.HTML())
}

func (p reportPage) tags() web.HTML {
	t := web.NewTable("tag-table", "hash tags", "<Tag", "Slot", "Keys?", "Memory", "Share")
	rows := headAndFolded(p.Tags, p.Rows/2, func(row analyze.TagRow) bool { return row.Folded })
	for _, row := range rows {
		add, name := p.startRow(t, row.Tag, row.RowError)
		add(name, slotCell(row.Slot), countCell(row.Keys), boundedCell(row.Memory, row.RowError, false),
			p.share(row.Memory, p.Totals.Memory, "first"))
	}
	return web.Card("Hash tags", "Keys with one tag share a slot.", t.HTML(), leftOut(len(rows), len(p.Tags), "tag"))
}
