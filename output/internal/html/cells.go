package html

import (
	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

func countCell(n int64) web.Cell { return web.Figure(n, units.Count(n)) }

func sizeCell(bytes int64) web.Cell { return web.Figure(bytes, units.Size(bytes)) }

func memoryCell(bytes int64, rough bool) web.Cell {
	return web.Figure(bytes, view.Memory(bytes, rough))
}

// keyMemoryCell shows what is really allocated too, if that is far from the key's memory.
func keyMemoryCell(k *summary.Key) web.Cell {
	cell := memoryCell(k.Memory, k.Rough)
	if allocated := view.Allocated(k.Memory, k.Allocated); allocated != "" {
		cell.Markup += web.F(` <small class="below">%s allocated</small>`, allocated)
	}
	return cell
}

func optionalCell(figure int64, format func(int64) string) web.Cell {
	if figure == summary.Absent {
		return web.Cell{}
	}
	return web.Figure(figure, format(figure))
}

// percentCell sorts by parts per million.
func percentCell(part, whole int64) web.Cell {
	return web.Figure(int64(1e6*web.Fraction(part, whole)), units.Percent(part, whole))
}

func typeCell(series, name string) web.Cell { return web.Cell{Markup: web.Swatch(series, name)} }

func (p page) nameCell(name string) web.Cell { return web.Cell{Markup: p.Name(name)} }

func slotCell(slot int) web.Cell { return optionalCell(int64(slot), view.Slot) }

func boundedCell(bytes int64, bound analyze.RowError, rough bool) web.Cell {
	return web.Figure(bytes, view.Bounded(bytes, bound, rough))
}

func spanCell(seconds int64) web.Cell { return web.Figure(seconds, units.Span(seconds)) }

func knownCell(figure *int64, cell func(int64) web.Cell) web.Cell {
	if figure == nil {
		return web.Cell{}
	}
	return cell(*figure)
}
