package text

import (
	"strings"

	"github.com/rdblens/rdblens/internal/units"
)

// A table has names in its first column, under the table's title. A column with no text in any row is left out.
type table struct {
	headers []string
	left    []bool // whether each column is aligned left
	cells   [][]string
	remarks map[int]string // to go under a row
}

// newTable aligns columns right, or left if their header starts with "<".
func newTable(title string, headers ...string) *table {
	t := &table{headers: []string{title}, left: []bool{true}, remarks: map[int]string{}}
	for _, header := range headers {
		header, left := strings.CutPrefix(header, "<")
		t.headers, t.left = append(t.headers, header), append(t.left, left)
	}
	return t
}

func (t *table) add(name string, cells ...string) {
	t.cells = append(t.cells, append([]string{name}, cells...))
}

// addMore says how many rows are left out, if any, with cells that sum them.
func (t *table) addMore(count int, noun string, cells ...string) {
	if count > 0 {
		t.add("… "+units.Of(int64(count), "more "+noun), cells...)
	}
}

// remark puts a line, if it is not empty, under the last row.
func (t *table) remark(text string) { t.remarks[len(t.cells)-1] = text }

const (
	gap         = "  "
	longestName = pageWidth - len(gap)
)

// table writes a table after a blank line, unless it has no rows.
func (p *page) table(t *table) {
	if len(t.cells) > 0 {
		p.line("")
		p.bareTable(t)
	}
}

func (p *page) bareTable(t *table) {
	widths, title := t.widths(), t.headers[0]
	headers := strings.TrimRight(t.align(t.headers, widths), " ")
	p.line("%s%s%s", p.paint(bold, title), padding(title, len(gap)+widths[0]), p.paint(dim, headers))
	for i, row := range t.cells {
		name := shorten(row[0], longestName)
		// A name is worth more than a tidy row, so one that does not fit gets a line to itself.
		if width(name) > widths[0] {
			p.line("%s%s", gap, name)
			name = ""
		}
		p.line("%s%s%s%s", gap, name, padding(name, widths[0]), t.align(row, widths))
		if t.remarks[i] != "" {
			p.footnote("└ " + t.remarks[i])
		}
	}
}

func padding(text string, columns int) string { return strings.Repeat(" ", columns-width(text)) }

func (t *table) widths() []int {
	const narrowestName = 20
	widths, room := make([]int, len(t.headers)), pageWidth-len(gap)
	for column := 1; column < len(widths); column++ {
		for _, row := range t.cells {
			if column < len(row) {
				widths[column] = max(widths[column], width(row[column]))
			}
		}
		if widths[column] > 0 {
			widths[column] = max(widths[column], width(t.headers[column]))
			room -= len(gap) + widths[column]
		}
	}
	widths[0] = max(width(t.headers[0])-len(gap), min(narrowestName, room))
	for _, row := range t.cells {
		if size := width(shorten(row[0], longestName)); size <= max(room, narrowestName) {
			widths[0] = max(widths[0], size)
		}
	}
	return widths
}

// align returns all cells but the first.
func (t *table) align(cells []string, widths []int) (line string) {
	for column, cell := range cells {
		switch {
		case column == 0 || widths[column] == 0:
		case t.left[column]:
			line += gap + cell + padding(cell, widths[column])
		default:
			line += gap + padding(cell, widths[column]) + cell
		}
	}
	return line
}
