package html

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// owners adds a section if the report has any.
func (p reportPage) owners() {
	owners, rows := web.NewTable("owner-table", "owners", "<Owner", "Keys?", "Memory", "Share", "To restore?", "No TTL?"), view.Owners(p.Owners, p.Rows)
	largest := view.Largest(rows, func(row analyze.OwnerRow) int64 { return row.Memory })
	for _, row := range rows {
		add, series := owners.Add, "first"
		if row.Rest {
			add, series = owners.AddSum, "other"
		}
		add(p.ownerCell(row.Owner, row.FromNames), countCell(row.Keys), boundedCell(row.Memory, row.RowError, false), p.share(row.Memory, largest, series),
			sizeCell(row.RestoreBytes), percentCell(row.WithoutTTL, row.Keys))
	}
	unowned := web.NewTable("unowned-table", "unowned families", "<Family", "Keys?", "Memory", "Share")
	for _, row := range lists.Head(p.Unowned, max(p.Rows/5, 1)) {
		unowned.Add(p.nameCell(string(cmp.Or(row.Glob, row.Pattern))), countCell(row.Keys), sizeCell(row.Memory), p.share(row.Memory, p.Unowned[0].Memory, "other"))
	}
	p.Section("owners", "Owners", "Who owns the memory", "Memory is the keys alone. A restore adds each owner's share of the server's tables.",
		web.Card("", "", owners.HTML()), web.Card("Largest unowned families", "Add these to the owners file.", unowned.HTML()))
}

func (p page) ownerCell(name keyname.Text, fromNames bool) web.Cell {
	if fromNames {
		return p.nameCell(string(name))
	}
	return web.Words(string(name))
}

func (p diffPage) ownerChanges() {
	t := web.NewTable("owner-table", "owners", "<Owner", "Before?", "After", "Keys?", "Growth")
	shown, more := view.OwnerChanges(p.Owners, p.Rows, func(row diff.OwnerChange) bool { return row.Status == diff.StatusUnknown })
	largest := largestChange(shown)
	for _, row := range shown {
		t.Add(p.ownerCell(row.Owner, row.FromNames), web.Figure(valueOf(row.MemoryBefore), view.Before(row.Change)),
			web.Figure(valueOf(row.MemoryAfter), view.After(row.Change)),
			keysCell(row.Change), p.growthCell(row.Growth, largest, view.OwnerGrowth(row)))
	}
	p.Section("owners", "Owners", "Whose memory changed", "", web.Card("", "", t.HTML(), leftOut(len(shown), len(shown)+more, "owner")))
}

// ownerTrends adds a section if there are any.
func (p page) ownerTrends(rows []trend.OwnerTrend) {
	t := web.NewTable("owner-trend-table", "owners", "<Owner", "Keys now?", "Memory now", "A day")
	shown, more := view.OwnerChanges(rows, p.Rows, func(row trend.OwnerTrend) bool { return row.BytesPerDay == nil })
	largest := largestChange(shown)
	for _, row := range shown {
		t.Add(p.ownerCell(row.Owner, row.FromNames), countCell(row.Keys), sizeCell(row.Memory),
			p.growthCell(row.Bytes(), largest, cmp.Or(view.Known(row.BytesPerDay, view.SignedSize), "unknown")))
	}
	p.Section("owner-trends", "Owners", "Whose memory grows", "", web.Card("", "", t.HTML(), leftOut(len(shown), len(shown)+more, "changing owner")))
}

func (p savingsPage) savers() {
	t, savers := web.NewTable("owner-table", "owners", "<Owner", "Data now?", "Can be freed", "With deletions"), view.Savers(p.Plan)
	for _, row := range lists.Head(savers, p.Rows) {
		t.Add(p.nameCell(string(row.Owner)), sizeCell(row.RestoreBytes), sizeCell(row.Total), sizeCell(row.TotalWithDeletions))
	}
	p.Section("owners", "Owners", "Who can free it", "", web.Card("", "", t.HTML(), leftOut(p.Rows, len(savers), "owner")))
}
