// Package html draws results as pages that need no other file and no network.
package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// An page adds to a page the parts that several results share.
type page struct{ *web.Page }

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

func labelCell(name string) web.Cell { return web.Cell{Markup: web.Label(name)} }

func (p page) nameCell(name string) web.Cell { return web.Cell{Markup: p.Name(name)} }

func plainNumber(n int64) string { return fmt.Sprint(n) }

// leftOut says how much of a list the page has no room for.
func leftOut(shown, all int, noun string) web.HTML {
	return web.If(shown < all, web.Caption(fmt.Sprintf("This page lists %s of %s. The JSON has them all.",
		units.Count(int64(shown)), units.Of(int64(all), noun))))
}

// sentences lists as many as there is room for.
func (p page) sentences(list []string, noun string) web.HTML {
	return web.List(lists.Head(list, p.Rows)) + leftOut(p.Rows, len(list), noun)
}

func titleOf(sources []summary.Source) string {
	if len(sources) == 1 {
		return keyname.Display(sources[0].Name)
	}
	return units.Of(int64(len(sources)), "shard")
}

// about says what wrote the dumps and when, and whether they were read whole.
func (p page) about(sources []summary.Source) web.HTML {
	var products, times, damage []string
	unchecked := false
	for _, s := range sources {
		products, times = append(products, s.Product()), append(times, view.Minute(s.SavedAt))
		unchecked = unchecked || s.Checksum != "ok"
		if s.Error != "" {
			damage = append(damage, keyname.Display(s.Name)+": "+s.Error)
		}
	}
	facts := distinct(products)
	if times = distinct(times); len(times) == 1 {
		facts = append(facts, "saved "+times[0])
	} else if len(times) > 1 {
		facts = append(facts, "saved "+times[0]+" to "+times[len(times)-1])
	}
	badge, banner := web.Badge(web.Good, "Read whole, checksum ok"), web.HTML("")
	if len(damage) > 0 {
		badge = web.Badge(web.Bad, "Incomplete")
		banner = web.Banner(web.Bad, "Incomplete: the figures cover only what was read, and no checksum vouches for all of it", p.sentences(damage, "error"))
	} else if unchecked {
		badge = web.Badge(web.Notice, "Read whole, checksum absent")
	}
	return web.F(`<p class="about">%s <span>%s</span></p>%s`, badge, strings.Join(facts, " · "), banner)
}

// distinct sorts texts, and drops repeats and the empty one.
func distinct(texts []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool { return text == "" })
}

// scope says which keys were counted, and whether their names are real. If they
// are, the script is given the command that searches for one.
func scope(filter string, redacted bool) web.HTML {
	filtered := web.If(filter != "", web.Banner(web.Notice, "Filtered", web.F(`Only keys that pass <code>%s</code> are counted.`, filter)))
	if redacted {
		return filtered + web.Banner(web.Notice, "Redacted", web.Text(aggregate.RedactionNote()))
	}
	return filtered + `<code id="search-command" hidden>rdblens keys DUMP --match</code>`
}

func restoreStat(bytes int64, rough, complete bool, models []summary.Model) web.Stat {
	var titles []string
	for _, model := range models {
		if model.Name != "" {
			titles = append(titles, memory.ModelTitle(model))
		}
	}
	stat := web.Stat{ID: "restore_bytes", Label: "Memory to restore", Text: view.Memory(bytes, rough), Value: bytes}
	if !complete {
		stat.Label = "To restore what was read"
	}
	if len(titles) > 0 {
		stat.Remark = "on " + strings.Join(distinct(titles), ", ")
	}
	return stat
}

// findingsSection shows the first few, and folds the others away.
func (p page) findingsSection(findings []finding.Finding) {
	const inView = 4
	var rows, repeats []web.HTML
	for _, f := range lists.Head(findings, p.Rows) {
		if f.CoveredBy == "" {
			rows = append(rows, findingRow(&f))
		} else {
			repeats = append(repeats, findingRow(&f))
		}
	}
	first := lists.Head(rows, inView)
	if len(rows) <= inView+1 {
		first = rows
	}
	p.Section("findings", "Findings", "Findings", countFindings(findings), web.Card("", "", web.Join(first...),
		web.Folded(units.Of(int64(len(rows)-len(first)), "more finding"), web.Join(rows[len(first):]...)),
		web.Folded(units.Of(int64(len(repeats)), "finding")+" that others already cover", web.Join(repeats...)),
		leftOut(p.Rows, len(findings), "finding")))
}

func findingRow(f *finding.Finding) web.HTML {
	tone, rule := web.Notice, f.Rule
	if f.Severity == finding.Warning {
		tone = web.Warning
	}
	if f.CoveredBy != "" {
		rule += ", covered by " + f.CoveredBy
	}
	var parts []string
	for _, part := range f.Parts {
		parts = append(parts, part.Message)
	}
	return web.F(`<article class="finding"><p>%s <small>%s</small></p><div><h3>%s</h3>%s%s</div>%s</article>`,
		web.Badge(tone, f.Severity), rule, web.Sentence(f.Message), web.Caption(f.Advice),
		web.Folded("The "+units.Of(int64(len(parts)), "largest part"), web.List(parts)), web.Command(f.Command))
}

// countFindings counts those that no other covers, such as "6 warnings and 1 notice".
func countFindings(findings []finding.Finding) string {
	counts := map[string]int64{}
	for _, f := range findings {
		if f.CoveredBy == "" {
			counts[f.Severity]++
		}
	}
	var parts []string
	for _, severity := range []string{finding.Warning, finding.Notice} {
		if counts[severity] > 0 {
			parts = append(parts, units.Of(counts[severity], severity))
		}
	}
	return strings.Join(parts, " and ")
}

func (p page) restoreParts(restore *summary.Restore, rough bool) web.HTML {
	t := web.NewTable("restore-table", "parts of the restore", "<Part", "Memory", "Share")
	for _, part := range view.RestoreParts(restore, rough) {
		t.Add(web.Words(part.Name), memoryCell(part.Bytes, part.Rough), p.Bar(part.Bytes, restore.Bytes, "first", units.Percent(part.Bytes, restore.Bytes)))
	}
	return web.Card("What a restore takes", "used_memory after loading, less that of the empty server.", t.HTML())
}

func (p page) notes(notes []string) {
	p.Section("notes", "Notes", "Notes", "What limits or explains these figures.", web.Card("", "", p.sentences(notes, "note")))
}
