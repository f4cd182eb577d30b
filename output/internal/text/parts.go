package text

import (
	"cmp"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// damage opens a page with a line for each source that was not read whole.
func (p *page) damage(sources []summary.Source) {
	damage := view.Damage(sources)
	for _, line := range damage {
		p.wrapped(p.paint(red, "INCOMPLETE")+"  ", plain, line)
	}
	if len(damage) > 0 {
		p.line("%12sThe figures below cover only what was read, and no checksum vouches for all of it.\n", "")
	}
}

// sources says what was read: in a line for one dump, in a table for several.
func (p *page) sources(sources []summary.Source) {
	if len(sources) == 1 {
		p.line("%s   %s", p.paint(bold, keyname.Display(sources[0].Name)), describeSource(&sources[0]))
		return
	}
	t := newTable(units.Of(int64(len(sources)), "dump"), "<server", "<saved", "<checksum", "keys", "memory")
	for _, s := range sources {
		t.add(keyname.Display(s.Name), s.Product(), view.Minute(s.SavedAt), view.Checksum(&s), units.Count(s.Keys), units.Size(s.Memory))
	}
	if len(sources) > 0 {
		p.bareTable(t)
	}
}

func describeSource(s *summary.Source) string {
	var parts []string
	if s.Product() != "" {
		parts = append(parts, s.Product())
	}
	if s.SavedAt != 0 {
		parts = append(parts, "saved "+view.Minute(s.SavedAt))
	}
	return strings.Join(append(parts, "checksum "+view.Checksum(s)), ", ")
}

// scope says which keys were counted, and whether their names are real.
func (p *page) scope(filter string, redacted bool) {
	if filter != "" {
		p.wrapped("", plain, "Only keys that pass "+filter)
	}
	if redacted {
		p.line("Names are redacted")
	}
}

// findings lists the first few findings, or with Style.All every one.
func (p *page) findings(findings []finding.Finding) {
	const notices = 3
	p.heading("Findings")
	if len(findings) == 0 {
		p.line("  %s", p.paint(green, "Nothing stands out."))
	}
	shown, noticesShown, hidden := 0, 0, map[string]int64{}
	advice := ""
	for _, f := range findings {
		switch {
		case p.All:
		case f.CoveredBy != "":
			continue
		case shown == p.rows() || f.Severity == finding.Notice && noticesShown == notices:
			hidden[f.Severity]++
			continue
		}
		shown++
		label := p.paint(yellow, "warning") + "  "
		if f.Severity == finding.Notice {
			label = p.paint(cyan, "notice") + "   "
			noticesShown++
		}
		p.wrapped("  "+label, plain, f.Message)
		for _, part := range f.Parts {
			if p.All {
				p.wrapped(strings.Repeat(" ", 11)+"- ", plain, part.Message)
			}
		}
		if f.Advice == advice {
			p.wrapped(strings.Repeat(" ", 11), dim, "The same advice.")
		} else {
			p.wrapped(strings.Repeat(" ", 11), dim, f.Advice)
		}
		advice = f.Advice
		if f.Command != "" {
			p.line("%11s%s", "", p.paint(green, f.Command)) // never wrapped, so that it can be pasted
		}
	}
	if more := view.CountFindings(hidden, "more "); more != "" {
		p.footnote(more + ": see " + cmp.Or(p.moreFlag, wording.Say("a higher top")))
	}
}

// scanned names each dump that was searched, in a line.
func (p *page) scanned(sources []summary.Source) {
	for i := range sources {
		p.sources(sources[i : i+1])
		if note := sources[i].Model.Note; note != "" {
			p.wrapped("  ", dim, keyname.Printable(note))
		}
	}
}

func (p *page) indexes(indexes []summary.Index) {
	t, shown := newTable("Search indexes", "keys", "floor", "<covers", "<fields"), lists.Head(indexes, p.rows())
	for i := range shown {
		row := view.Index(&shown[i])
		t.add(row.Name, row.Keys, row.Floor, shorten(row.Covers, 24), shorten(row.Fields, 36))
	}
	if p.table(t); len(shown) < len(indexes) {
		p.footnote("and " + units.Count(int64(len(indexes)-len(shown))) + " more")
	}
}
