package output

import (
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// DiffFormats are the ways to write a comparison of two snapshots.
var DiffFormats = Formats[*diff.Diff]{
	{"text", DiffText},
	{"json", JSON[*diff.Diff]},
	{"html", DiffHTML},
}

// DiffText writes a comparison for a terminal.
func DiffText(w io.Writer, d *diff.Diff, style Style) error {
	p := &page{Style: style}
	p.damage(slices.Concat(d.Old.Sources, d.New.Sources))
	p.diffSide("OLD", &d.Old)
	p.diffSide("NEW", &d.New)
	if d.Reversed {
		p.line("%s", p.paint(yellow, "OLD is newer than NEW."))
	}
	p.line("%s", p.paint(bold, diffHeadline(d)))
	if d.Filter != "" {
		p.wrapped("", 0, "", "Only keys that pass "+d.Filter)
	}
	if len(d.Findings) > 0 {
		p.findings(d.Findings)
	}
	changeTable(p, "Key families", "keys", d.Patterns, func(row diff.PatternChange) (string, diff.Change, string) {
		return row.Pattern.String(), row.Change, keysChange(row.Change)
	})
	keys := d.Keys
	if p.Rows == 0 {
		keys = notableKeys(keys)
	}
	changeTable(p, "Big keys", "elements", keys, func(row diff.KeyChange) (string, diff.Change, string) {
		name := row.Key.String()
		if row.DB != 0 {
			name += fmt.Sprintf(" (db %d)", row.DB)
		}
		return name, row.Change, elementsChange(row)
	})
	changeTable(p, "Types", "keys", d.Types, func(row diff.TypeChange) (string, diff.Change, string) {
		return row.Type, row.Change, keysChange(row.Change)
	})
	changeTable(p, "Prefixes", "keys", notablePrefixes(d.Prefixes), func(row diff.PrefixChange) (string, diff.Change, string) {
		return row.Prefix.String(), row.Change, keysChange(row.Change)
	})
	p.notes(d.Notes)
	return p.writeTo(w)
}

// notableKeys drops tiny keys that came or went: the biggest of a type can be tiny, and then only repeat their family.
func notableKeys(keys []diff.KeyChange) []diff.KeyChange {
	return slices.DeleteFunc(slices.Clone(keys), func(row diff.KeyChange) bool {
		const slight = 4 << 10
		return row.Growth < slight && row.Growth > -slight && (row.Status == diff.StatusNew || row.Status == diff.StatusGone)
	})
}

// notablePrefixes drops each deeper prefix of one key, which would only repeat that key.
func notablePrefixes(prefixes []diff.PrefixChange) []diff.PrefixChange {
	return slices.DeleteFunc(slices.Clone(prefixes), func(row diff.PrefixChange) bool {
		single := func(keys *int64) bool { return keys == nil || *keys <= 1 }
		return row.Depth > 1 && single(row.KeysBefore) && single(row.KeysAfter)
	})
}

func elementsChange(row diff.KeyChange) string {
	if row.ElementsBefore > 0 && row.ElementsAfter > 0 {
		return countChange(row.ElementsBefore, row.ElementsAfter)
	}
	return ""
}

func (p *page) diffSide(label string, side *diff.DiffSide) {
	first := &side.Sources[0]
	name, about := keyname.Display(first.Name), describeSource(first)
	if more := len(side.Sources) - 1; more > 0 {
		name, about = fmt.Sprintf("%s and %d more", name, more), ""
		if side.SavedAt != 0 {
			about = "saved " + savedAt(&summary.Source{SavedAt: side.SavedAt})
		}
	}
	p.line("%s  %s   %s", p.paint(dim, label), p.paint(bold, name), about)
}

func diffHeadline(d *diff.Diff) string {
	before, after := &d.Old.Totals, &d.New.Totals
	if !d.Complete {
		return fmt.Sprintf("Read %s (%s) of OLD and %s (%s) of NEW; the overall change is unknown",
			units.Of(before.Keys, "key"), units.Size(before.Memory), units.Of(after.Keys, "key"), units.Size(after.Memory))
	}
	change := signedSize(d.Totals.Growth)
	if before.Memory > 0 && d.Totals.Growth != 0 {
		change += fmt.Sprintf(", %+.1f%%", 100*float64(d.Totals.Growth)/float64(before.Memory))
	}
	return fmt.Sprintf("%s → %s (%s)   %s keys   %s → %s to restore", units.Size(before.Memory), units.Size(after.Memory), change,
		keysChange(d.Totals), units.Size(d.Old.RestoreBytes), units.Size(d.New.RestoreBytes))
}

// changeTable lists the rows that changed most.
func changeTable[Row diff.Changer](p *page, title, counted string, rows []Row, describe func(Row) (name string, c diff.Change, count string)) {
	t := newTable(title, "growth", "before", "after", counted, "<")
	shown, more := diff.LargestChanges(rows, p.rows())
	for _, row := range shown {
		name, c, count := describe(row)
		growth, status := signedSize(c.Growth), ""
		if !c.Exact {
			growth += " or more"
		}
		if c.Status == diff.StatusNew || c.Status == diff.StatusGone {
			status = c.Status
		}
		t.add(name, growth, sideMemory(c.MemoryBefore, c.BeforeAtLeast, c.BeforeAtMost), sideMemory(c.MemoryAfter, c.AfterAtLeast, c.AfterAtMost), count, status)
	}
	if p.table(t); more > 0 {
		p.line("%s%s", gap, p.paint(dim, "… and smaller changes: see --top"))
	}
}

func sideMemory(memory *int64, atLeast, atMost int64) string {
	switch {
	case atMost > 0:
		return "at most " + units.Size(atMost)
	case memory != nil:
		return units.Size(*memory)
	case atLeast > 0:
		return "at least " + units.Size(atLeast)
	}
	return "unknown"
}

func keysChange(c diff.Change) string {
	if !c.Exact {
		return ""
	}
	return countChange(*c.KeysBefore, *c.KeysAfter)
}

func countChange(before, after int64) string {
	if before == after {
		return units.Count(after)
	}
	return units.Count(before) + " → " + units.Count(after)
}

func signedSize(bytes int64) string {
	switch {
	case bytes > 0:
		return "+" + units.Size(bytes)
	case bytes < 0:
		return "-" + units.Size(-bytes)
	}
	return units.Size(0)
}
