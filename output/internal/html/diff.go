package html

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

type diffPage struct {
	page
	*diff.Diff
}

// Diff writes a comparison as one page.
func Diff(w io.Writer, result *diff.Diff, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p := diffPage{page{blank}, result}
		p.Head("Comparison", titleOf(p.Old.Sources)+" → "+titleOf(p.New.Sources), p.about(slices.Concat(p.Old.Sources, p.New.Sources)),
			web.If(p.Reversed, web.Banner(web.Warning, "The order is reversed", "The first snapshot was saved after the second.")),
			scope(p.Filter, p.Redacted), p.verdict(), p.headline())
		p.findingsSection(p.Findings)
		p.differences()
		p.ownerChanges()
		p.Section("families", "Families", "What grew, and what shrank", "Key families, by the change in their memory.", p.families())
		p.Section("keys", "Keys", "Big keys", "Those that changed most, of the biggest on either side.",
			changeCard(p, "key-table", "Key", "Elements", view.NotableKeys(p.Keys), func(row diff.KeyChange) (web.HTML, diff.Change, web.Cell) {
				return p.nameInDB(row.Key, row.DB), row.Change,
					web.Figure(row.ElementsAfter, view.ElementsChange(row))
			}))
		p.Section("types", "Types", "Types", "",
			changeCard(p, "type-table", "Type", "Keys", p.Types, func(row diff.TypeChange) (web.HTML, diff.Change, web.Cell) {
				return web.Swatch(row.Type, row.Type), row.Change, keysCell(row.Change)
			}))
		p.Section("prefixes", "Prefixes", "Prefixes", "A key counts once at each depth.",
			changeCard(p, "prefix-table", "Prefix", "Keys", view.NotablePrefixes(p.Prefixes), func(row diff.PrefixChange) (web.HTML, diff.Change, web.Cell) {
				return p.Name(string(row.Prefix)), row.Change, keysCell(row.Change)
			}))
		p.notes(p.Notes)
	})
}

func (p diffPage) family(row *diff.PatternChange) web.HTML {
	if row.Folded {
		return web.Text(summary.OtherRow)
	}
	return p.Name(string(row.Pattern))
}

func (p diffPage) nameInDB(name keyname.Text, db int) web.HTML {
	return p.Name(string(name)) + web.If(db != 0, web.F(" <small>db %d</small>", db))
}

func (p diffPage) verdict() web.HTML {
	if p.Compared == nil {
		return ""
	}
	title, detail := view.Verdict(p.Diff)
	tone := web.Bad
	if p.Compared.Identical {
		tone = web.Good
	}
	return web.Banner(tone, title, web.Sentence(detail+"."))
}

// differences lists the families with keys that are not the same, and some of those keys.
func (p diffPage) differences() {
	if p.Compared == nil {
		return
	}
	outcomes := slices.DeleteFunc(slices.Clone(view.Outcomes), func(o diff.Outcome) bool { return *p.Compared.Of(o) == 0 })
	headers, families := []string{"<Family"}, view.DifferingFamilies(p.Diff)
	for _, o := range outcomes {
		name := view.Outcome(o)
		headers = append(headers, strings.ToUpper(name[:1])+name[1:])
	}
	counts := web.NewTable("compared-table", "keys by family", headers...)
	for _, row := range lists.Head(families, p.Rows) {
		cells := []web.Cell{{Markup: p.family(&row)}}
		for _, o := range outcomes {
			cells = append(cells, countCell(*row.Of(o)))
		}
		counts.Add(cells...)
	}
	p.Section("compared", "Differences", "Keys by family", "The families with keys that are not the same on both sides.",
		web.Card("", "", counts.HTML(), leftOut(min(len(families), p.Rows), len(families), "family")))

	keys := web.NewTable("example-table", "keys that differ", "<Key", "<Change", "<Type?", "<In what?")
	keys.Facet = "Change"
	for _, e := range view.Examples(p.Diff, p.Rows) {
		keys.Add(web.Cell{Markup: p.nameInDB(e.Key, e.DB) + web.If(e.KeyCut, "…")}, web.Words(view.Outcome(e.Change)), web.Words(e.Type), web.Words(view.Difference(&e)))
	}
	p.Section("examples", "Examples", "Keys that differ", "Some of each change. The formats csv and jsonl list them all.", web.Card("", "", keys.HTML()))
}

func (p diffPage) families() web.HTML {
	return changeCard(p, "family-table", "Family", "Keys", p.Patterns, func(row diff.PatternChange) (web.HTML, diff.Change, web.Cell) {
		return p.family(&row) + web.If(row.LosingTTL, " "+web.Badge(web.Warning, "losing TTL")), row.Change, keysCell(row.Change)
	})
}

func keysCell(c diff.Change) web.Cell { return web.Figure(valueOf(c.KeysAfter), view.KeysChange(c)) }

func (p diffPage) headline() web.HTML {
	if !p.Complete {
		return web.Banner(web.Plain, "No totals", web.Text(view.DiffHeadline(p.Diff)+". "+view.SizesCaveat(p.Diff)))
	}
	before, after := &p.Old.Totals, &p.New.Totals
	if view.SameSizes(p.Diff) {
		if p.Compared != nil {
			return web.Caption(fmt.Sprintf("Both sides take %s.", view.Memory(after.Memory, after.Rough > 0)))
		}
		return web.Banner(web.Notice, "Same sizes", web.F("Both sides have %s in %s. %s", units.Of(after.Keys, "key"),
			view.Memory(after.Memory, after.Rough > 0), view.SizesCaveat(p.Diff)))
	}
	rough := before.Rough+after.Rough > 0
	size := func(id, label string, before, after int64) web.Stat {
		remark := view.Memory(before, rough) + " → " + view.Memory(after, rough)
		if before > 0 && before != after {
			remark += fmt.Sprintf(" (%+.1f%%)", 100*float64(after-before)/float64(before))
		}
		return web.Stat{ID: id, Label: label, Text: string(web.If(rough, "~")) + view.SignedSize(after-before), Value: after - before, Remark: remark}
	}
	keys := web.Stat{ID: "keys_growth", Label: "Keys", Value: after.Keys - before.Keys, Remark: view.CountChange(before.Keys, after.Keys)}
	if keys.Text = units.Count(keys.Value); keys.Value > 0 {
		keys.Text = "+" + keys.Text
	}
	return web.Stats(size("growth", "By MEMORY USAGE", before.Memory, after.Memory),
		size("restore_growth", "Memory to restore", p.Old.RestoreBytes, p.New.RestoreBytes), keys,
		size("without_ttl_growth", "Never expires", before.WithoutTTLMemory, after.WithoutTTLMemory)) + web.Caption(view.SizesCaveat(p.Diff))
}

// growthCell is a bar to the right for growth, and to the left for a loss.
func (p page) growthCell(bytes, largest int64, text string) web.Cell {
	if bytes < 0 {
		return p.Bar(bytes, largest, "signed first", text)
	}
	return p.Bar(bytes, largest, "signed second", text)
}

func largestChange[Row growth.Row](rows []Row) int64 {
	return view.Largest(rows, func(row Row) int64 { return max(row.Bytes(), -row.Bytes()) })
}

// changeCard lists the rows that changed most.
func changeCard[Row growth.Row](p diffPage, id, named, counted string, rows []Row, describe func(Row) (name web.HTML, c diff.Change, count web.Cell)) web.HTML {
	t := web.NewTable(id, "changes by "+named, "<"+named, "<Status?", counted+"?", "Before?", "After", "Growth")
	t.Facet = "Status"
	shown, more := growth.Largest(rows, p.Rows)
	largest := largestChange(shown)
	for _, row := range shown {
		name, c, count := describe(row)
		t.Add(web.Cell{Markup: name}, web.Words(c.Status), count, web.Figure(max(valueOf(c.MemoryBefore), c.BeforeAtLeast, c.BeforeAtMost), view.Before(c)),
			web.Figure(max(valueOf(c.MemoryAfter), c.AfterAtLeast, c.AfterAtMost), view.After(c)), p.growthCell(c.Growth, largest, view.Growth(c)))
	}
	return web.Card("", "", t.HTML(), leftOut(len(shown), len(shown)+more, "change"))
}

func valueOf(figure *int64) int64 {
	if figure == nil {
		return 0
	}
	return *figure
}
