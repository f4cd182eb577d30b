package text

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Diff writes a comparison for a terminal.
func Diff(w io.Writer, d *diff.Diff, style view.Style) error {
	p := &page{Style: style}
	p.damage(slices.Concat(d.Old.Sources, d.New.Sources))
	if d.Compared != nil {
		p.diffVerdict(d)
	}
	p.diffSide("OLD", &d.Old)
	p.diffSide("NEW", &d.New)
	if d.Reversed {
		p.line("%s", p.paint(yellow, "OLD is newer than NEW."))
	}
	p.line("%s", p.paint(bold, view.DiffHeadline(d)))
	if compared := view.SizesCaveat(d); compared != "" {
		p.wrapped("", plain, compared)
	}
	p.scope(d.Filter, d.Redacted)
	if len(d.Findings) > 0 {
		p.findings(d.Findings)
	}
	if d.Compared != nil {
		p.differences(d)
	}
	p.ownerChanges(d.Owners)
	changeTable(p, "Key families", "keys", d.Patterns, func(row diff.PatternChange) (string, diff.Change, string) {
		return row.Pattern.String(), row.Change, view.KeysChange(row.Change)
	})
	keys := d.Keys
	if p.Rows == 0 {
		keys = view.NotableKeys(keys)
	}
	changeTable(p, "Big keys", "elements", keys, func(row diff.KeyChange) (string, diff.Change, string) {
		return nameInDB(row.Key, row.DB), row.Change, view.ElementsChange(row)
	})
	changeTable(p, "Types", "keys", d.Types, func(row diff.TypeChange) (string, diff.Change, string) {
		return row.Type, row.Change, view.KeysChange(row.Change)
	})
	changeTable(p, "Prefixes", "keys", view.NotablePrefixes(d.Prefixes), func(row diff.PrefixChange) (string, diff.Change, string) {
		return row.Prefix.String(), row.Change, view.KeysChange(row.Change)
	})
	p.bullets("Notes", d.Notes)
	return p.writeTo(w)
}

func nameInDB(name keyname.Text, db int) string {
	if db != 0 {
		return fmt.Sprintf("%s (db %d)", name, db)
	}
	return name.String()
}

func (p *page) diffVerdict(d *diff.Diff) {
	title, detail := view.Verdict(d)
	c := red
	if d.Compared.Identical {
		c = green
	}
	p.wrapped(p.paint(c, title+":")+" ", bold, detail)
}

// differences lists the families with keys that are not the same, and some of those keys.
func (p *page) differences(d *diff.Diff) {
	var headers []string
	for _, o := range view.Outcomes {
		headers = append(headers, view.Outcome(o))
	}
	t, families := newTable("Keys by family", headers...), view.DifferingFamilies(d)
	for _, row := range lists.Head(families, p.rows()) {
		cells := make([]string, len(view.Outcomes))
		for i, o := range view.Outcomes {
			if keys := *row.Of(o); keys > 0 {
				cells[i] = units.Count(keys)
			}
		}
		t.add(row.Pattern.String(), cells...)
	}
	if p.table(t); len(families) > p.rows() {
		p.footnote("… and " + units.Count(int64(len(families)-p.rows())) + " more: see " + wording.Say("a higher top"))
	}
	t = newTable("Keys that differ", "<change", "<type", "<")
	for _, e := range view.Examples(d, cmp.Or(p.Rows, 5)) {
		if e.KeyCut {
			e.Key += "…"
		}
		t.add(nameInDB(e.Key, e.DB), view.Outcome(e.Change), keyname.Printable(e.Type), view.Difference(&e))
	}
	p.table(t)
	if more := d.Compared.Differing() - int64(len(t.cells)); more > 0 {
		p.footnote("… and " + units.Count(more) + " more: " + wording.Say("a DifferenceWriter") + " lists them all")
	}
}

func (p *page) diffSide(label string, side *diff.Side) {
	first := &side.Sources[0]
	name, about := keyname.Display(first.Name), describeSource(first)
	if more := len(side.Sources) - 1; more > 0 {
		name, about = fmt.Sprintf("%s and %d more", name, more), ""
		if side.SavedAt != 0 {
			about = "saved " + view.Minute(side.SavedAt)
		}
	}
	p.line("%s  %s   %s", p.paint(dim, label), p.paint(bold, name), about)
}

// changeTable lists the rows that changed most.
func changeTable[Row growth.Row](p *page, title, counted string, rows []Row, describe func(Row) (name string, c diff.Change, count string)) {
	t := newTable(title, "growth", "before", "after", counted, "<")
	shown, more := growth.Largest(rows, p.rows())
	for _, row := range shown {
		name, c, count := describe(row)
		status := ""
		if c.Status == diff.StatusNew || c.Status == diff.StatusGone {
			status = c.Status
		}
		t.add(name, view.Growth(c), view.Before(c), view.After(c), count, status)
	}
	if p.table(t); more > 0 {
		p.footnote("… and smaller changes: see " + wording.Say("a higher top"))
	}
}
