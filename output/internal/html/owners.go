package html

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// owners adds a section if the report has any.
func (p page) owners(r *analyze.Report) {
	share := func(memory, largest int64, series string) web.Cell {
		return p.Bar(memory, largest, series, units.Percent(memory, r.Totals.Memory))
	}
	owners, rows := web.NewTable("owner-table", "owners", "<Owner", "Keys?", "Memory", "Share", "To restore?", "No TTL?"), view.Owners(r.Owners, p.Rows)
	largest := view.Largest(rows, func(row analyze.OwnerRow) int64 { return row.Memory })
	for _, row := range rows {
		add, name, series := owners.Add, web.Words(string(row.Owner)), "first"
		if row.Rest {
			add, series = owners.AddSum, "other"
		} else if row.FromNames {
			name = p.nameCell(string(row.Owner))
		}
		add(name, countCell(row.Keys), boundedCell(row.Memory, row.RowError, false), share(row.Memory, largest, series),
			sizeCell(row.RestoreBytes), percentCell(row.WithoutTTL, row.Keys))
	}
	unowned := web.NewTable("unowned-table", "unowned families", "<Family", "Keys?", "Memory", "Share")
	for _, row := range lists.Head(r.Unowned, max(p.Rows/5, 1)) {
		unowned.Add(p.nameCell(string(cmp.Or(row.Glob, row.Pattern))), countCell(row.Keys), sizeCell(row.Memory), share(row.Memory, r.Unowned[0].Memory, "other"))
	}
	p.Section("owners", "Owners", "Who owns the memory", "To restore includes each owner's share of the server's tables.",
		web.Card("", "", owners.HTML()), web.Card("Largest unowned families", "Add these to the owners file.", unowned.HTML()))
}
