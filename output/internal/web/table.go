package web

import (
	"fmt"
	"slices"
	"strings"
)

// A Cell is one cell of a table.
type Cell struct {
	Markup HTML
	value  HTML // what a column of figures is sorted by
}

// Words is a cell of text.
func Words(text string) Cell { return Cell{Markup: Text(text)} }

// Figure is a cell that shows text and sorts by a value.
func Figure(value int64, text string) Cell { return Cell{Text(text), F(` data-v="%d"`, value)} }

// Bar is a [Figure] with a bar, as long as the value is of the largest. If the
// series includes "signed", the bar starts in the middle, and a negative one goes left.
func (p *Page) Bar(value, largest int64, series, text string) Cell {
	length := Fraction(max(value, -value), largest)
	cell := Figure(value, text)
	cell.Markup = F(`<i class="bar %s %s%s"></i>%s`, series, p.class(fmt.Sprintf("--w:%.0f%%", 100*length)), If(value < 0, " less"), cell.Markup)
	return cell
}

// Fraction returns part over whole, between 0 and 1.
func Fraction(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(float64(part)/float64(whole), 0), 1)
}

// A Table has columns that can be sorted. If it is long it can be searched too.
// Columns that stay empty are left out.
type Table struct {
	id, label  string
	columns    []string
	rows, sums [][]Cell
	// Facet names a column by whose values the rows can be filtered.
	Facet string
}

// NewTable starts a table. Columns hold figures, set to the right, unless their
// title starts with "<". A title that ends in "?" is dropped on a narrow screen.
func NewTable(id, label string, columns ...string) *Table {
	return &Table{id: id, label: label, columns: columns}
}

// Add adds a row.
func (t *Table) Add(cells ...Cell) { t.rows = append(t.rows, cells) }

// AddSum adds a row that stays at the bottom, whatever the order and the search.
func (t *Table) AddSum(cells ...Cell) { t.sums = append(t.sums, cells) }

// HTML returns the table, or nothing if it has no rows.
func (t *Table) HTML() HTML {
	all := slices.Concat(t.rows, t.sums)
	if len(all) == 0 {
		return ""
	}
	var used []int
	var titles []HTML
	classes := make([]HTML, len(t.columns))
	for i, column := range t.columns {
		if !slices.ContainsFunc(all, func(row []Cell) bool { return i < len(row) && row[i].Markup != "" }) {
			continue
		}
		title, left := strings.CutPrefix(column, "<")
		title, minor := strings.CutSuffix(title, "?")
		if left || minor {
			classes[i] = F(` class="%s%s"`, If(left, "l"), If(minor, " m"))
		}
		used = append(used, i)
		titles = append(titles, F(`<th scope="col"%s%s>%s</th>`, classes[i], If(title == t.Facet, " data-facet"), title))
	}
	rows := func(rows [][]Cell) HTML {
		var out []HTML
		for _, row := range rows {
			out = append(out, "\n<tr>")
			for _, i := range used {
				if out = append(out, "<td", classes[i]); i < len(row) {
					out = append(out, row[i].value, ">", row[i].Markup)
				} else {
					out = append(out, ">")
				}
			}
		}
		return Join(out...)
	}
	return F(`<div class="table"><div class="scroll"><table id="%s" aria-label="%s"><thead><tr>%s<tbody>%s%s</table></div></div>`,
		t.id, t.label, Join(titles...), rows(t.rows), If(len(t.sums) > 0, "<tfoot>"+rows(t.sums)))
}
