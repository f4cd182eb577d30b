package text

import (
	"slices"
	"strings"
)

// A table has names in its first column, under the table's title. Other
// columns are aligned right, or left if their header starts with "<". A column
// with no text in any row is left out.
type table struct {
	headers []string
	cells   [][]string
	remarks map[int]string // to go under a row
}

func newTable(title string, headers ...string) *table {
	return &table{headers: append([]string{title}, headers...)}
}

func (t *table) add(name string, cells ...string) {
	t.cells = append(t.cells, append([]string{name}, cells...))
}

// remark puts a line, if it is not empty, under the last row.
func (t *table) remark(text string) {
	if t.remarks == nil {
		t.remarks = map[int]string{}
	}
	t.remarks[len(t.cells)-1] = text
}

const (
	gap         = "  "
	longestName = pageWidth - len(gap)
)

func (p *page) table(t *table) {
	if len(t.cells) == 0 {
		return
	}
	widths := t.widths()
	title := t.headers[0]
	headers := t.align(t.headers, widths)
	p.line("\n%s%s%s", p.paint(bold, title), strings.Repeat(" ", len(gap)+widths[0]-width(title)), p.paint(dim, strings.TrimRight(headers, " ")))
	for i, row := range t.cells {
		name := shorten(row[0], longestName)
		// A name is worth more than a tidy row, so one that does not fit gets a line to itself.
		if width(name) > widths[0] {
			p.line("%s%s", gap, name)
			name = ""
		}
		p.line("%s%s%s%s", gap, name, strings.Repeat(" ", widths[0]-width(name)), t.align(row, widths))
		if t.remarks[i] != "" {
			p.line("%s%s", gap, p.paint(dim, "└ "+t.remarks[i]))
		}
	}
}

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
			widths[column] = max(widths[column], width(strings.TrimPrefix(t.headers[column], "<")))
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
func (t *table) align(cells []string, widths []int) string {
	isHeader := slices.Equal(cells, t.headers)
	var line strings.Builder
	for column := 1; column < len(cells); column++ {
		if widths[column] == 0 {
			continue
		}
		cell := cells[column]
		header, left := strings.CutPrefix(t.headers[column], "<")
		if isHeader {
			cell = header
		}
		padding := strings.Repeat(" ", widths[column]-width(cell))
		if left {
			line.WriteString(gap + cell + padding)
		} else {
			line.WriteString(gap + padding + cell)
		}
	}
	return line.String()
}
