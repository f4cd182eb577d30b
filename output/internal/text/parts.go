package text

import (
	"cmp"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// damage opens a page with a line for each source that was not read whole.
func (p *page) damage(sources []summary.Source) {
	damaged := false
	for _, source := range sources {
		if source.Error != "" {
			p.wrapped(p.paint(red, "INCOMPLETE")+"  ", 12, "", keyname.Display(source.Name)+": "+keyname.Printable(source.Error))
			damaged = true
		}
	}
	if damaged {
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
	start := p.text.Len()
	p.table(t)
	text := p.text.Bytes()
	p.text.Truncate(len(append(text[:start], text[start+1:]...))) // no blank line above it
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
		p.wrapped("", 0, "", "Only keys that pass "+filter)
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
		p.wrapped("  "+label, 11, "", f.Message)
		for _, part := range f.Parts {
			if p.All {
				p.wrapped(strings.Repeat(" ", 11)+"- ", 13, "", part.Message)
			}
		}
		if f.Advice == advice {
			p.wrapped(strings.Repeat(" ", 11), 11, dim, "The same advice.")
		} else {
			p.wrapped(strings.Repeat(" ", 11), 11, dim, f.Advice)
		}
		advice = f.Advice
		if f.Command != "" {
			p.line("%11s%s", "", p.paint(green, f.Command)) // never wrapped, so that it can be pasted
		}
	}
	var more []string
	for _, severity := range []string{finding.Warning, finding.Notice} {
		if hidden[severity] > 0 {
			more = append(more, units.Of(hidden[severity], "more "+severity))
		}
	}
	if len(more) > 0 {
		p.line("  %s", p.paint(dim, strings.Join(more, " and ")+": see "+cmp.Or(p.moreFlag, "--top")))
	}
}
