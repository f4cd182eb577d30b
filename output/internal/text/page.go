// Package text draws results for a terminal, with a file for each command.
package text

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
)

// pageWidth is the most columns that text takes, names permitting. It is fixed,
// so that a report reads the same in a terminal, a file and a mail.
const pageWidth = 100

// A color is the parameter of a terminal's "select graphic rendition".
type color string

const (
	plain  color = ""
	bold   color = "1"
	dim    color = "2"
	red    color = "1;31"
	green  color = "32"
	yellow color = "1;33"
	cyan   color = "36"
)

// A page collects text for a terminal. Whatever is put on it must already be
// free of control characters: pass names through keyname.Display.
type page struct {
	view.Style
	text     bytes.Buffer
	moreFlag string // shows the findings that are left out, if --top does not
}

func (p *page) paint(c color, text string) string {
	if !p.Color || c == plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (p *page) line(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " "))
	p.text.WriteByte('\n')
}

func (p *page) heading(title string) { p.line("\n%s", p.paint(bold, title)) }

// footnote writes a quiet line under a table.
func (p *page) footnote(text string) { p.line("%s%s", gap, p.paint(dim, text)) }

// wrapped writes a paragraph after a prefix, and indents its further lines as far.
func (p *page) wrapped(prefix string, c color, text string) {
	indent := paintedWidth(prefix)
	for _, line := range wrap(text, pageWidth-indent) {
		p.line("%s%s", prefix, p.paint(c, line))
		prefix = strings.Repeat(" ", indent)
	}
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

func paintedWidth(text string) int { return width(colorCodes.ReplaceAllString(text, "")) }

// facts sets phrases side by side, and starts a new line for one that does not fit.
func (p *page) facts(phrases []string) {
	line := phrases[0]
	for _, phrase := range phrases[1:] {
		if longer := line + "   " + phrase; paintedWidth(longer) <= pageWidth {
			line = longer
		} else {
			p.line("%s", line)
			line = phrase
		}
	}
	p.line("%s", line)
}

func (p *page) fact(label, format string, args ...any) {
	p.line("  %-13s%s", label, fmt.Sprintf(format, args...))
}

// bullets writes a list under a heading, unless it is empty.
func (p *page) bullets(heading string, items []string) {
	if len(items) > 0 {
		p.heading(heading)
	}
	for _, item := range items {
		p.wrapped("  - ", plain, item)
	}
}

// rows returns how many rows of a long table to show.
func (p *page) rows() int { return cmp.Or(p.Rows, 10) }

func (p *page) writeTo(w io.Writer) error {
	_, err := p.text.WriteTo(w)
	return err
}

func width(text string) int { return uniseg.StringWidth(text) }

func wrap(text string, columns int) (lines []string) {
	line, used := "", -1
	for word := range strings.SplitSeq(text, " ") {
		size := width(word)
		switch {
		case used < 0:
			line, used = word, size
		case used+1+size > columns:
			lines, line, used = append(lines, line), word, size
		default:
			line, used = line+" "+word, used+1+size
		}
	}
	return append(lines, line)
}

// shorten cuts text to a number of columns, and marks the cut.
func shorten(text string, columns int) string {
	rest, used := text, 0
	for state := -1; rest != ""; {
		_, after, size, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if used += size; used > columns || used == columns && after != "" {
			return text[:len(text)-len(rest)] + "…"
		}
		rest, state = after, next
	}
	return text
}

// bar draws part as a share of whole, in eighths of a column.
func bar(part, whole int64, columns int) string {
	eighths := 0
	if whole > 0 && part > 0 {
		eighths = int(min(float64(part)/float64(whole), 1)*float64(8*columns) + 0.5)
	}
	text := strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return text + strings.Repeat(" ", columns-(eighths+7)/8)
}

// shareBar draws part against the largest of its table, and gives its share of the whole.
func shareBar(part, largest, whole int64, columns int) string {
	return fmt.Sprintf("%s %6s", bar(part, largest, columns), units.Percent(part, whole))
}
