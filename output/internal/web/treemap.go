package web

import (
	"cmp"
	"fmt"
	"slices"
)

// A Tile is one area of a treemap.
type Tile struct {
	Label    HTML
	Figures  string // shown under the label
	Remark   string // shown under the figures where there is room
	Value    int64
	Series   string
	Details  HTML // shown beside the map when the tile is chosen
	Children []*Tile

	id int
}

type box struct{ x, y, w, h float64 }

// The shapes that the style sheet gives the map on wide and narrow screens.
var frames = [2]box{{w: 1.75, h: 1}, {w: 0.85, h: 1}}

// Treemap draws a view of each tile that has children, two levels deep, and a
// panel for every tile. All but the root's are hidden until the script shows them.
func (p *Page) Treemap(root *Tile) HTML {
	tiles, parents := []*Tile{root}, []int{-1}
	for i := 0; i < len(tiles); i++ {
		tiles[i].id = i
		for _, child := range tiles[i].Children {
			tiles, parents = append(tiles, child), append(parents, i)
		}
	}
	var views, panels []HTML
	for i, tile := range tiles {
		hidden := If(i > 0, " hidden")
		var parts []HTML
		for _, child := range tile.Children {
			parts = append(parts, F(`<li><button data-tile="%d" class="%s">%s <span>%s</span></button>`, child.id, child.Series, child.Label, child.Figures))
		}
		if len(parts) > 0 {
			views = append(views, F("\n"+`<div class="view" id="view-%d"%s>%s</div>`, i, hidden, p.tiles(tile.Children, frames, true)))
		}
		panels = append(panels, F("\n"+`<div class="panel" id="panel-%d" data-parent="%d"%s><h3 tabindex="-1">%s</h3>%s%s</div>`,
			i, parents[i], hidden, tile.Label, tile.Details, If(len(parts) > 0, F(`<ul class="parts">%s</ul>`, Join(parts...)))))
	}
	return F(`<div class="treemap"><div><nav class="crumbs" aria-label="Place in the map"></nav><div class="map">%s</div></div><div class="panels">%s</div></div>`,
		Join(views...), Join(panels...))
}

// tiles lays tiles out once for each frame. The keyboard reaches them through the panel's list.
func (p *Page) tiles(tiles []*Tile, frames [2]box, nest bool) HTML {
	tiles = slices.SortedStableFunc(slices.Values(tiles), func(a, b *Tile) int { return cmp.Compare(b.Value, a.Value) })
	boxes := [2][]box{squarify(tiles, frames[0]), squarify(tiles, frames[1])}
	var out []HTML
	for i, tile := range tiles {
		own := [2]box{boxes[0][i], boxes[1][i]}
		place := p.class("--a:" + own[0].inset(frames[0]) + ";--b:" + own[1].inset(frames[1]))
		const leastToNest = 0.02
		inside := HTML("")
		if nest && len(tile.Children) > 0 && own[0].w*own[0].h > leastToNest {
			inside = F(`<div class="inside">%s</div>`, p.tiles(tile.Children, [2]box{{w: own[0].w, h: own[0].h}, {w: own[1].w, h: own[1].h}}, false))
		}
		out = append(out, F(`<div class="tile %s %s%s" data-tile="%d"><p>%s <span>%s</span> <small>%s</small></p>%s</div>`,
			tile.Series, place, If(inside != "", " group"), tile.id, tile.Label, tile.Figures, tile.Remark, inside))
	}
	return Join(out...)
}

// inset returns a box's distances from the top, right, bottom and left of a frame.
func (b box) inset(frame box) string {
	percent := func(part, whole float64) float64 { return max(100*part/whole, 0) }
	return fmt.Sprintf("%.1f%% %.1f%% %.1f%% %.1f%%", percent(b.y, frame.h), percent(frame.w-b.x-b.w, frame.w),
		percent(frame.h-b.y-b.h, frame.h), percent(b.x, frame.w))
}

// squarify divides a box among tiles, given largest first. It fills one strip at a
// time along the shorter side, for as long as that brings the strip's tiles nearer to squares.
func squarify(tiles []*Tile, free box) []box {
	areas, total := make([]float64, len(tiles)), 0.0
	for i, tile := range tiles {
		areas[i] = float64(max(tile.Value, 1))
		total += areas[i]
	}
	for i := range areas {
		areas[i] *= free.w * free.h / total
	}
	var boxes []box
	for len(areas) > 0 {
		side := max(min(free.w, free.h), 1e-12)
		worst := func(sum, smallest float64) float64 {
			return max(side*side*areas[0]/(sum*sum), sum*sum/(side*side*smallest))
		}
		n, sum := 1, areas[0]
		for n < len(areas) && worst(sum+areas[n], areas[n]) <= worst(sum, areas[n-1]) {
			n, sum = n+1, sum+areas[n]
		}
		thickness, along, upright := sum/side, 0.0, free.w >= free.h
		for _, area := range areas[:n] {
			length := area / thickness
			if upright {
				boxes = append(boxes, box{free.x, free.y + along, thickness, length})
			} else {
				boxes = append(boxes, box{free.x + along, free.y, length, thickness})
			}
			along += length
		}
		if areas = areas[n:]; upright {
			free.x, free.w = free.x+thickness, free.w-thickness
		} else {
			free.y, free.h = free.y+thickness, free.h-thickness
		}
	}
	return boxes
}
