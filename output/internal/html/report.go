package html

import (
	"io"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

type reportPage struct {
	page
	*analyze.Report
}

// Report writes a report as one page that needs no other file and no network.
func Report(w io.Writer, report *analyze.Report, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p := reportPage{page{blank}, report}
		p.Head("Memory report", titleOf(p.Sources), p.about(p.Sources), scope(p.Filter, p.Redacted), p.usage(), p.headline(), p.verdict())
		if p.Totals.Keys > 0 {
			p.findingsSection(p.Findings)
			p.treemap()
			p.owners()
			p.Section("families", "Families", "Key families", "Names that differ only in their ids. Each key is in exactly one family.",
				p.families(), p.prefixes())
			p.Section("keys", "Keys", "Biggest keys", "The keys of each type with the most memory, and with the most elements.", p.bigKeys())
			p.Section("types", "Types", "Types and sizes", "", web.Grid(p.types(), p.encodings(), p.sizes(), p.elements(),
				p.restoreParts(&p.Capacity, p.Totals.Rough > 0), p.databases()))
			p.Section("expiry", "Expiry", "Expiry", "Keys: "+strings.Join(view.ExpiryFacts(p.Report), " · "), web.Grid(p.timeline(), p.spikes()))
			p.Section("access", "Access", "Hot and cold keys", "", web.Grid(p.heat(), p.hottest(), p.idle(), p.coldest()))
		}
		p.indexes(p.Indexes, p.Summary.IndexNote())
		p.Section("cluster", "Cluster", "Slots and shards", "", p.shards(), p.slotRange(), web.Grid(p.slots(), p.tags()))
		p.notes(append(p.marks(), p.Notes...))
	})
}

// usage opens the page with how much memory the server used.
func (p reportPage) usage() web.HTML {
	tone := web.Plain
	fullness, nearlyFull := view.Fullness(p.Report)
	if nearlyFull {
		tone = web.Warning
	}
	return web.Banner(tone, strings.TrimSpace(view.Headline(p.Report)+" "+fullness), web.If(p.Complete && p.Totals.Keys > 0, web.Text(view.SavingsHint())))
}

func (p reportPage) headline() web.HTML {
	t, rough := &p.Totals, p.Totals.Rough > 0
	usage := "summed over all keys"
	if allocated := view.Allocated(t.Memory, t.Allocated); allocated != "" {
		usage = allocated + " allocated, " + usage
	}
	keys := units.Size(t.Disk) + " in the dump"
	if t.Expired > 0 {
		keys += ", " + units.Count(t.Expired) + " expired"
	}
	return web.Stats(
		restoreStat(p.Capacity.Bytes, rough, p.Complete, p.Sources),
		web.Stat{ID: "total_memory", Label: "By MEMORY USAGE", Text: view.Memory(t.Memory, rough), Value: t.Memory, Remark: usage},
		web.Stat{ID: "total_keys", Label: "Keys", Text: units.Count(t.Keys), Value: t.Keys, Remark: keys},
		web.Stat{ID: "without_ttl_memory", Label: "Never expires", Text: units.Size(t.WithoutTTLMemory), Value: t.WithoutTTLMemory,
			Remark: units.Of(t.WithoutTTL, "key") + ", " + units.Percent(t.WithoutTTLMemory, t.Memory) + " of memory"},
	)
}

// verdict stands in for the findings if there are none.
func (p reportPage) verdict() web.HTML {
	switch {
	case p.Totals.Keys == 0 && !p.Complete:
		return web.Banner(web.Plain, "No keys", "Reading stopped before any key was counted.")
	case p.Totals.Keys == 0 && p.Filter != "":
		return web.Banner(web.Plain, "No keys", "None passes the filter.")
	case p.Totals.Keys == 0:
		return web.Banner(web.Plain, "No keys", "The snapshot is empty.")
	case len(p.Findings) == 0 && p.Complete:
		return web.Banner(web.Good, "Nothing stands out", "No rule found a fault in these keys.")
	}
	return ""
}

// marks explains the signs that some figures carry.
func (p reportPage) marks() (notes []string) {
	if p.Totals.Rough > 0 {
		notes = append(notes, "A figure marked ~ is rough.")
	}
	missed := max(view.Largest(p.Patterns, func(row analyze.PatternRow) int64 { return missedBy(row.RowError) }),
		view.Largest(p.Prefixes, func(row analyze.PrefixRow) int64 { return missedBy(row.RowError) }),
		view.Largest(p.Tags, func(row analyze.TagRow) int64 { return missedBy(row.RowError) }))
	if missed > 0 {
		notes = append(notes, "A figure marked + may be up to "+units.Size(missed)+" too low for each family, prefix or tag that it sums.")
	}
	return notes
}

func missedBy(bound analyze.RowError) int64 {
	if bound.Folded {
		return 0
	}
	return bound.Error
}

// share is a cell with a bar, scaled to the largest row, and the share of all memory.
func (p reportPage) share(memory, largest int64, series string) web.Cell {
	return p.Bar(memory, largest, series, units.Percent(memory, p.Totals.Memory))
}
