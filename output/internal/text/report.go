package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

const barWidth = 10

type reportPage struct {
	page
	*analyze.Report
}

// Report writes a report for a terminal, most important first.
func Report(w io.Writer, report *analyze.Report, style view.Style) error {
	p := &reportPage{page{Style: style, moreFlag: wording.Say("Style.All")}, report}
	p.damage(p.Sources)
	p.sources(p.Sources)
	p.overview()
	if p.Totals.Keys > 0 {
		if p.Complete || len(p.Findings) > 0 { // part of a dump earns no all-clear
			p.findings(p.Findings)
		}
		if p.Complete {
			p.line("  %s", view.SavingsHint())
		}
		p.owners()
		p.families()
		p.keys("Biggest keys", p.Biggest)
		p.access()
		p.types()
		p.prefixes()
		p.indexes(p.Indexes)
		if p.All {
			p.details()
		} else if len(p.Databases) > 1 {
			p.databases(p.rows())
		}
	}
	p.bullets("Notes", p.Notes)
	if !p.All && p.Totals.Keys > 0 {
		p.line("\n%s", p.paint(dim, wording.Say("Style.All")+" adds the top keys of each type, encodings, distributions, slots and the restore's parts."))
	}
	return p.writeTo(w)
}

func (p *reportPage) overview() {
	t, rough := &p.Totals, p.Totals.Rough > 0
	restore := view.Memory(p.Capacity.Bytes, rough) + " to restore"
	if models := view.ModelTitles(p.Sources); len(models) > 0 {
		restore += " on " + strings.Join(models, ", ")
	}
	facts := []string{
		units.Of(t.Keys, "key"), view.Memory(t.Memory, rough) + " by MEMORY USAGE" + view.AllocatedSuffix(t.Memory, t.Allocated), restore,
	}
	p.wrapped("", bold, view.Headline(p.Report))
	if fullness, nearlyFull := view.Fullness(p.Report); nearlyFull {
		p.wrapped("", red, fullness)
	} else if fullness != "" {
		p.wrapped("", bold, fullness)
	}
	p.facts(facts)
	if t.Keys > 0 {
		p.facts(view.ExpiryFacts(p.Report))
	}
	p.scope(p.Filter, p.Redacted)
}

func (p *reportPage) share(memory, largest int64) string {
	return shareBar(memory, largest, p.Totals.Memory, barWidth)
}

func (p *reportPage) families() {
	t := newTable("Key families", "<type", "<format", "keys", "memory", "<share", "average", "no TTL", "idle")
	n := p.rows()
	if len(p.Patterns) == n+1 { // a row is worth more than a line that says it is missing
		n++
	}
	shown, hidden, rest := view.Families(p.Report, n)
	largest := view.Largest(p.Patterns, func(row analyze.PatternRow) int64 { return row.Memory })
	columns := barWidth / 2 // the names need the room
	if len(p.Distributions.Idle) > 0 {
		columns = 0
	}
	share := func(memory int64) string { return shareBar(memory, largest, p.Totals.Memory, columns) }
	for _, row := range shown {
		t.add(row.Pattern.String(), view.TypeOf(&row), row.Format, units.Count(row.Keys), view.Bounded(row.Memory, row.RowError, row.Rough),
			share(row.Memory), units.Size(row.AverageMemory), units.Percent(row.WithoutTTL, row.Keys), view.Known(row.AverageIdle, units.Span))
		t.remark(view.Purpose(row.Contents))
	}
	t.addMore(int(hidden), "family", "", "", units.Count(rest.Keys), units.Size(rest.Memory), share(rest.Memory))
	p.table(t)
}

func (p *reportPage) keys(title string, keys []analyze.Key) {
	t := newTable(title, "db", "<type", "<encoding", "elements", "memory", "allocated", "largest", "<dump")
	for i := range keys {
		k := &keys[i]
		t.add(keyname.Display(string(k.Name)), p.dbOf(k), k.TypeName(), k.Encoding.String(), view.Optional(k.Elements, units.Count),
			view.Memory(k.Memory, k.Rough), view.Allocated(k.Memory, k.Allocated), view.Optional(k.Largest, units.Size), view.SourceOf(k))
	}
	p.table(t)
}

func (p *reportPage) dbOf(k *analyze.Key) string {
	if len(p.Databases) == 1 && k.DB == 0 {
		return ""
	}
	return fmt.Sprint(k.DB)
}

// access lists the hottest and coldest keys, briefly unless more were asked for.
func (p *reportPage) access() {
	n, hottest := 5, p.Hottest
	if p.All || p.Rows != 0 {
		n = p.rows()
	} else if unread := slices.IndexFunc(hottest, func(k analyze.Key) bool { return k.Hits == 0 }); unread >= 0 {
		hottest = hottest[:unread]
	}
	p.heat("Hottest keys", lists.Head(hottest, n))
	if p.All {
		p.heat("Costliest keys (size × hits)", p.Costliest)
	}
	p.heat("Coldest keys", lists.Head(p.Coldest, n))
}

func (p *reportPage) heat(title string, keys []analyze.Key) {
	t := newTable(title, "db", "<type", "memory", "allocated", "LFU counter", "recent hits", "idle", "<dump")
	for i := range keys {
		k, hits := &keys[i], ""
		if k.Freq != summary.Absent {
			hits = "≈" + units.Count(int64(k.Hits))
		}
		t.add(keyname.Display(string(k.Name)), p.dbOf(k), k.TypeName(), view.Memory(k.Memory, k.Rough), view.Allocated(k.Memory, k.Allocated),
			view.Optional(int64(k.Freq), units.Count), hits, view.Optional(int64(k.Idle), units.Span), view.SourceOf(k))
	}
	p.table(t)
}

func (p *reportPage) types() {
	t := newTable("Types", "keys", "memory", "average", "elements", "average", "<biggest")
	for _, row := range p.Types {
		biggest, elements, average := "", "", ""
		if top := p.Summary.Top[row.Type]; len(top) > 0 {
			biggest = shorten(keyname.Display(string(top[0].Name)), 28)
		}
		if len(p.Summary.Longest[row.Type]) > 0 {
			elements, average = units.Count(row.Elements), units.Count(row.AverageElements)
		}
		t.add(row.Type, units.Count(row.Keys), view.Memory(row.Memory, row.Rough > 0), units.Size(row.AverageMemory), elements, average, biggest)
	}
	p.table(t)
}

func (p *reportPage) prefixes() {
	t := newTable("Prefixes", "keys", "memory", "<share", "no TTL", "idle")
	tree, rest := view.PrefixTree(p.Report, p.rows())
	for _, row := range tree {
		t.add(strings.Repeat("  ", row.Depth-1)+row.Prefix.String(), units.Count(row.Keys), view.Bounded(row.Memory, row.RowError, false),
			p.share(row.Memory, tree[0].Memory),
			view.Known(row.WithoutTTL, func(keys int64) string { return units.Percent(keys, row.Keys) }), view.Known(row.AverageIdle, units.Span))
	}
	if rest.Keys > 0 {
		t.add(summary.OtherRow, units.Count(rest.Keys), units.Size(rest.Memory), p.share(rest.Memory, max(rest.Memory, p.Prefixes[0].Memory)))
	}
	p.table(t)
}
