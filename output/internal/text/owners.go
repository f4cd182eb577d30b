package text

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/output/internal/view"
)

func (p *reportPage) owners() {
	t, rows := newTable("Owners", "keys", "memory", "<share", "to restore", "no TTL"), view.Owners(p.Owners, p.rows())
	largest := view.Largest(rows, func(row analyze.OwnerRow) int64 { return row.Memory })
	for _, row := range rows {
		t.add(view.OwnerName(row.Owner, row.FromNames), units.Count(row.Keys), view.Bounded(row.Memory, row.RowError, false),
			p.share(row.Memory, largest), units.Size(row.RestoreBytes), units.Percent(row.WithoutTTL, row.Keys))
	}
	p.table(t)

	n := 5
	if p.All || p.Rows != 0 {
		n = p.rows()
	}
	t = newTable("Largest unowned families", "keys", "memory", "<share")
	for _, row := range lists.Head(p.Unowned, n) {
		t.add(cmp.Or(string(row.Glob), row.Pattern.String()), units.Count(row.Keys), units.Size(row.Memory), p.share(row.Memory, p.Unowned[0].Memory))
	}
	p.table(t)
}

func (p *page) ownerChanges(rows []diff.OwnerChange) {
	t := newTable("Owners", "growth", "before", "after", "keys")
	shown, more := view.OwnerChanges(rows, p.rows(), func(row diff.OwnerChange) bool { return row.Status == diff.StatusUnknown })
	for _, row := range shown {
		t.add(view.OwnerName(row.Owner, row.FromNames), view.OwnerGrowth(row), view.Before(row.Change),
			view.After(row.Change), view.KeysChange(row.Change))
	}
	t.addMore(more, "owner")
	p.table(t)
}

func (p *page) ownerTrends(rows []trend.OwnerTrend) {
	t := newTable("Owners", "a day", "memory now", "keys now")
	shown, more := view.OwnerChanges(rows, p.rows(), func(row trend.OwnerTrend) bool { return row.BytesPerDay == nil })
	for _, row := range shown {
		t.add(view.OwnerName(row.Owner, row.FromNames), cmp.Or(view.Known(row.BytesPerDay, view.SignedSize), "unknown"), units.Size(row.Memory), units.Count(row.Keys))
	}
	t.addMore(more, "owner")
	p.table(t)
}

func (p *savingsPage) owners() {
	t, savers := newTable("By owner", "data now", "can be freed", "with deletions"), view.Savers(p.Plan)
	for _, row := range lists.Head(savers, p.rows()) {
		t.add(wording.Mention(row.Owner), units.Size(row.RestoreBytes), units.Size(row.Total), units.Size(row.TotalWithDeletions))
	}
	t.addMore(len(savers)-p.rows(), "owner")
	p.table(t)
}
