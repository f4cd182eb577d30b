package html

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// startRow returns the cell that names a row, and the way to add it: a folded row stays at the bottom.
func (p reportPage) startRow(t *web.Table, name keyname.Text, bound analyze.RowError) (add func(...web.Cell), cell web.Cell) {
	if !bound.Folded {
		return t.Add, p.nameCell(string(name))
	}
	limit := web.If(bound.Error > 0, web.F(` <small>none above %s</small>`, units.Size(bound.Error)))
	return t.AddSum, web.Cell{Markup: web.Text(summary.OtherRow) + limit}
}

// headAndFolded returns the first n rows, and the folded ones that come after them.
func headAndFolded[Row any](rows []Row, n int, folded func(Row) bool) []Row {
	first := lists.Head(rows, n)
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(rows[len(first):]), func(row Row) bool { return !folded(row) }))
}

// holdsCell shows a family's format, and under it the framework and role.
func holdsCell(about summary.Contents) web.Cell {
	purpose := view.Purpose(about)
	return web.Cell{Markup: web.Text(about.Format) + web.If(purpose != "", web.F(` <small class="below">%s</small>`, purpose))}
}

func (p reportPage) families() web.HTML {
	t := web.NewTable("family-table", "key families", "<Family", "<Type?", "<Holds?", "Keys", "Memory", "Share", "Average?", "Largest?", "No TTL?", "Idle?")
	t.Facet = "Type"
	largest := view.Largest(p.Patterns, func(row analyze.PatternRow) int64 { return row.Memory })
	shown, hidden, rest := view.Families(p.Report, p.Rows)
	for _, row := range shown {
		add, name := p.startRow(t, row.Pattern, row.RowError)
		typ := view.TypeOf(&row)
		add(name, typeCell(typ, typ), holdsCell(row.Contents), countCell(row.Keys), boundedCell(row.Memory, row.RowError, row.Rough),
			p.share(row.Memory, largest, typ), sizeCell(row.AverageMemory), sizeCell(row.LargestMemory), percentCell(row.WithoutTTL, row.Keys),
			knownCell(row.AverageIdle, spanCell))
	}
	if hidden > 0 {
		t.AddSum(web.Words(units.Of(hidden, "more family")), web.Cell{}, web.Cell{}, countCell(rest.Keys), sizeCell(rest.Memory), p.share(rest.Memory, largest, "other"))
	}
	return web.Card("", "", t.HTML(), leftOut(len(shown), len(p.Patterns), "family"))
}

// keyCells are the cells that open a key's row in any table, under keyColumns.
func (p reportPage) keyCells(k *analyze.Key, more ...web.Cell) []web.Cell {
	var db web.Cell
	if len(p.Databases) > 1 || k.DB != 0 {
		db = web.Figure(int64(k.DB), fmt.Sprint(k.DB))
	}
	return append([]web.Cell{p.nameCell(string(k.Name)), web.Words(view.SourceOf(k)), db, typeCell(k.Type.String(), k.TypeName())}, more...)
}

func keyTable(id, label string, more ...string) *web.Table {
	return web.NewTable(id, label, append([]string{"<Key", "<Dump?", "DB", "<Type?"}, more...)...)
}

func (p reportPage) bigKeys() web.HTML {
	var rankings [][]analyze.Key
	each, cut := max(p.Rows/2, 1), false
	for _, row := range p.Types {
		top, longest := p.Top[row.Type], p.Longest[row.Type]
		rankings, cut = append(rankings, lists.Head(top, each), lists.Head(longest, each)), cut || len(top) > each
	}
	t := keyTable("key-table", "biggest keys", "<Encoding?", "Elements", "Memory", "Largest element?", "Expires in?")
	t.Facet = "Type"
	for _, k := range aggregate.Distinct(rankings...) {
		t.Add(p.keyCells(&k, web.Words(k.Encoding.String()), optionalCell(k.Elements, units.Count), keyMemoryCell(&k),
			optionalCell(k.Largest, units.Size), p.expiresCell(&k))...)
	}
	return web.Card("", "", t.HTML(), web.If(cut, web.Caption(fmt.Sprintf("This page lists the first %d of each ranking. The JSON has them all.", each))))
}

func (p reportPage) expiresCell(k *analyze.Key) web.Cell {
	if !k.HasExpiry {
		return web.Cell{}
	}
	name := k.Details().Source
	now := p.Sources[max(slices.IndexFunc(p.Sources, func(s summary.Source) bool { return s.Name == name }), 0)].SavedAt
	switch left := k.ExpiresMs/1000 - int64(now); {
	case now == 0:
		return web.Figure(left, units.Time(left))
	case k.ExpiredAt(now):
		return web.Figure(left, "expired")
	default:
		return web.Figure(left, units.Span(left))
	}
}

// accessRows is how many hot or cold keys are listed.
func (p reportPage) accessRows() int { return max(p.Rows/2, 1) }

func (p reportPage) hottest() web.HTML {
	t := keyTable("hot-table", "hottest keys", "Memory", "Counter?", "Hits")
	for _, k := range lists.Head(p.Hottest, p.accessRows()) {
		t.Add(p.keyCells(&k, keyMemoryCell(&k), countCell(int64(k.Freq)), web.Figure(int64(k.Hits), "≈"+units.Count(int64(k.Hits))))...)
	}
	return web.Card("Hottest keys", "Recent hits are estimated from the LFU counter.", t.HTML(), leftOut(p.accessRows(), len(p.Hottest), "key"))
}

func (p reportPage) coldest() web.HTML {
	t := keyTable("cold-table", "coldest keys", "Memory", "Idle")
	for _, k := range lists.Head(p.Coldest, p.accessRows()) {
		t.Add(p.keyCells(&k, keyMemoryCell(&k), optionalCell(int64(k.Idle), units.Span))...)
	}
	return web.Card("Coldest keys", "", t.HTML(), leftOut(p.accessRows(), len(p.Coldest), "key"))
}

func (p reportPage) types() web.HTML {
	t := web.NewTable("type-table", "types", "<Type", "Keys", "Average?", "Memory", "Share")
	for _, row := range p.Types {
		t.Add(typeCell(row.Type, row.Type), countCell(row.Keys), sizeCell(row.AverageMemory),
			memoryCell(row.Memory, row.Rough > 0), p.share(row.Memory, p.Types[0].Memory, row.Type))
	}
	return web.Card("Memory by type", "", t.HTML())
}

func (p reportPage) encodings() web.HTML {
	t := web.NewTable("encoding-table", "encodings", "<Type", "<Encoding", "Keys?", "Memory", "Share")
	for _, row := range p.Encodings {
		t.Add(typeCell(row.Type, row.Type), web.Words(row.Encoding.String()), countCell(row.Keys),
			memoryCell(row.Memory, row.Rough > 0), p.share(row.Memory, p.Encodings[0].Memory, row.Type))
	}
	return web.Card("Memory by encoding", "", t.HTML())
}

func (p reportPage) prefixes() web.HTML {
	t := web.NewTable("prefix-table", "prefixes", "<Prefix", "Depth?", "Keys", "Memory", "Share", "No TTL?", "Idle?")
	largest := view.Largest(p.Prefixes, func(row analyze.PrefixRow) int64 { return row.Memory })
	rows := headAndFolded(p.Prefixes, p.Rows, func(row analyze.PrefixRow) bool { return row.Folded })
	for _, row := range rows {
		add, name := p.startRow(t, row.Prefix, row.RowError)
		add(name, countCell(int64(row.Depth)), countCell(row.Keys), boundedCell(row.Memory, row.RowError, false), p.share(row.Memory, largest, "first"),
			knownCell(row.WithoutTTL, func(keys int64) web.Cell { return percentCell(keys, row.Keys) }), knownCell(row.AverageIdle, spanCell))
	}
	return web.Card("Prefixes", "A key counts once at each depth.", t.HTML(), leftOut(len(rows), len(p.Prefixes), "prefix"))
}

func (p reportPage) databases() web.HTML {
	if len(p.Databases) == 1 && p.Databases[0].DB == 0 {
		return ""
	}
	rows := view.Databases(p.Report)
	t := web.NewTable("database-table", "databases", "<Database", "Keys", "No TTL?", "Memory", "Share")
	for _, row := range lists.Head(rows, p.Rows) {
		t.Add(web.Words(view.Database(row.DB)), countCell(row.Keys), percentCell(row.WithoutTTL, row.Keys), sizeCell(row.Memory),
			p.share(row.Memory, rows[0].Memory, "first"))
	}
	return web.Card("Databases", "", t.HTML(), leftOut(p.Rows, len(rows), "database"))
}
