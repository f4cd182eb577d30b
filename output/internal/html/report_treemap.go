package html

import (
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

const keysPerFamily = 8

func (p reportPage) treemap() {
	series := map[string]bool{}
	root := p.tile(view.Tree(p.Report, p.Rows, keysPerFamily), series)
	root.Label = "All keys"
	var legend []web.HTML
	for _, name := range slices.Sorted(maps.Keys(series)) {
		legend = append(legend, web.Swatch(name, name))
	}
	p.Section("memory", "Memory", "Where the memory is", "Each area is a family of keys, sized by its memory.", web.Card("", "", p.Treemap(root), web.Legend(legend...)))
}

// tile turns a branch into a tile, and records the series that it uses.
func (p reportPage) tile(b *view.Branch, series map[string]bool) *web.Tile {
	size, share := view.Bounded(b.Memory, analyze.RowError{Error: b.Missed}, b.Rough), units.Percent(b.Memory, p.Totals.Memory)
	tile := &web.Tile{Label: web.Label(string(b.Name)), Remark: units.Of(b.Keys, "key"), Value: b.Memory, Series: "other"}
	if row := b.Family; row != nil {
		tile.Series = view.TypeOf(row)
		tile.Remark += " · " + tile.Series
		tile.Details = web.Facts("Memory", size, "Share", share, "Keys", units.Count(b.Keys), "Average", units.Size(row.AverageMemory),
			"No TTL", units.Percent(row.WithoutTTL, row.Keys), "Type", strings.Join(slices.Sorted(maps.Keys(row.Types)), ", ")) + p.largestKeys(b)
	} else {
		tile.Details = web.Facts("Memory", size, "Keys", units.Count(b.Keys), "Families", units.Count(b.Families))
		if len(b.Children) == 0 {
			tile.Details += web.Caption("Each of these is too small to draw. The JSON lists them.")
		}
		if b.Name == summary.OtherRow {
			tile.Label = web.F("<b>%s</b>", units.Of(b.Families, "smaller family"))
		}
	}
	if tile.Figures = size + " · " + share; len(b.Children) == 0 {
		series[tile.Series] = true
	}
	for _, child := range b.Children {
		tile.Children = append(tile.Children, p.tile(child, series))
	}
	return tile
}

// largestKeys lists a family's keys that are among the biggest of their type, or else its one largest.
func (p reportPage) largestKeys(b *view.Branch) web.HTML {
	const item = `<li>%s <span>%s</span>`
	var items []web.HTML
	if row := b.Family; len(b.Largest) == 0 || b.Largest[0].Memory < row.LargestMemory {
		name := p.Name(string(row.LargestKey))
		if len(row.LargestKey) > aggregate.LongestExample { // only its start is known
			name = web.Label(string(row.LargestKey))
		}
		items = append(items, web.F(item, name, view.Memory(row.LargestMemory, b.Rough)))
	} else {
		for _, k := range b.Largest {
			items = append(items, web.F(item, p.Name(string(k.Name)), keyMemoryCell(&k).Markup))
		}
	}
	return web.F(`<h4>Largest key%s</h4><ul class="parts keys">%s</ul>`, web.If(len(items) > 1, "s"), web.Join(items...))
}
