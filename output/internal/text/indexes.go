package text

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
)

func (p *page) indexes(indexes []summary.Index) {
	t, shown := newTable("Search indexes", "keys", "floor", "<covers", "<fields"), lists.Head(indexes, p.rows())
	for i := range shown {
		row := view.Index(&shown[i])
		t.add(row.Name, row.Keys, row.Floor, shorten(row.Covers, 24), shorten(row.Fields, 36))
	}
	if p.table(t); len(shown) < len(indexes) {
		p.line("  %s", p.paint(dim, "and "+units.Count(int64(len(indexes)-len(shown)))+" more"))
	}
}
