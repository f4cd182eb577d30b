// Package html draws results as pages that need no other file and no network.
package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// A page adds to a web.Page the parts that several results share.
type page struct{ *web.Page }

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
	var products, times []string
	unchecked := false
	for _, s := range sources {
		products, times = append(products, s.Product()), append(times, view.Minute(s.SavedAt))
		unchecked = unchecked || s.Checksum != "ok"
	}
	facts := distinct(products)
	if times = distinct(times); len(times) == 1 {
		facts = append(facts, "saved "+times[0])
	} else if len(times) > 1 {
		facts = append(facts, "saved "+times[0]+" to "+times[len(times)-1])
	}
	badge, banner := web.Badge(web.Good, "Read whole, checksum ok"), web.HTML("")
	if damage := view.Damage(sources); len(damage) > 0 {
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
	return filtered + web.F(`<code id="search-command" hidden>%s</code>`, wording.Say("a Scanner with Filter.Match"))
}

func restoreStat(bytes int64, rough, complete bool, sources []summary.Source) web.Stat {
	stat := web.Stat{ID: "restore_bytes", Label: "Memory to restore", Text: view.Memory(bytes, rough), Value: bytes}
	if !complete {
		stat.Label = "To restore what was read"
	}
	if titles := view.ModelTitles(sources); len(titles) > 0 {
		stat.Remark = "on " + strings.Join(distinct(titles), ", ")
	}
	return stat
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

func (p page) indexes(indexes []summary.Index, note string) {
	t := web.NewTable("index-table", "search indexes", "<Index", "Keys", "Floor", "<Covers", "<Fields")
	for _, index := range indexes {
		row := view.Index(&index)
		t.Add(web.Words(row.Name), countCell(index.Keys), sizeCell(index.Floor), web.Words(row.Covers), web.Words(row.Fields))
	}
	p.Section("indexes", "Indexes", "Search indexes", note, web.Card("", "", t.HTML()))
}
