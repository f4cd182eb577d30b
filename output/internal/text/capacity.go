package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

type capacityPage struct {
	page
	*capacity.Capacity
}

// Capacity writes a capacity for a terminal.
func Capacity(w io.Writer, capacity *capacity.Capacity, style view.Style) error {
	p := &capacityPage{page{Style: style}, capacity}
	p.damage(p.Sources)
	p.sources(p.Sources)
	p.overview()
	p.releases()
	if p.Sharding != nil {
		p.split("Even split, as redis-cli makes it", p.Even)
		if p.FullestBalanced < p.FullestEven {
			p.split("Balanced split", p.Balanced)
		} else {
			p.footnote(view.AlreadyBalanced)
		}
		p.heavySlots()
	}
	p.restoreParts(&p.Restore, p.Totals.Rough > 0)
	p.databases()
	p.indexes(p.Indexes)
	p.machine()
	p.bullets("Notes", p.Notes)
	return p.writeTo(w)
}

func (p *capacityPage) size(bytes int64) string { return view.Memory(bytes, p.Totals.Rough > 0) }

func (p *capacityPage) overview() {
	used := ""
	if p.UsedMemory > 0 && p.Filter == "" {
		used = "   " + units.Size(p.UsedMemory) + " used-mem when saved"
	}
	p.line("%s   %s on %s%s", units.Of(p.Totals.Keys, "key"), p.paint(bold, p.size(p.Bytes)+" to restore"), strings.Join(view.ModelTitles(p.Sources), ", "), used)
	p.scope(p.Filter, p.Redacted)
	if p.UsedMemoryNote != "" {
		p.wrapped("", dim, p.UsedMemoryNote)
	}
	if p.Doubt != "" {
		p.wrapped(p.paint(yellow, "Not all is sized")+": ", plain, p.Doubt)
	}
	switch reason := keyname.Printable(p.LoadReason); {
	case !p.Complete:
		p.wrapped(p.paint(red, "May not load")+": ", plain, reason)
	case !p.Loads:
		p.wrapped(p.paint(red, "Would not load")+": ", plain, reason)
	case reason != "":
		p.wrapped(p.paint(yellow, "Would load")+", but ", plain, reason)
	default:
		p.line("%s", p.paint(green, "Would load"))
	}
}

func (p *capacityPage) releases() {
	t := newTable("Releases", "to restore", "change", "", "MEMORY USAGE", "<loads", "<")
	rows, reasons, unchecked := view.Releases(p.Capacity)
	for _, row := range rows {
		loads, change, mark := "no", "", ""
		if row.Loads {
			loads = "yes"
		}
		if row.Current {
			change = "current"
		} else if row.Change != 0 {
			change = view.SignedSize(row.Change)
		}
		if row.Best {
			mark = "best"
		}
		t.add(row.Title, p.size(row.RestoreBytes), change, row.Percent, p.size(row.Memory), loads+row.Note, mark)
	}
	if p.table(t); len(rows) > 0 {
		p.footnote(view.ReleaseLegend)
	}
	for i, reason := range reasons {
		p.wrapped(p.paint(dim, fmt.Sprintf("  (%d) ", i+1)), dim, reason)
	}
	if unchecked {
		p.footnote("* its model was never checked against a server")
	}
}

func (p *capacityPage) split(title string, shards []capacity.Shard) {
	t := newTable(title, "keys", "memory", "<share")
	for _, shard := range shards {
		t.add(fmt.Sprintf("slots %d-%d", shard.FirstSlot, shard.LastSlot), units.Count(shard.Keys), p.size(shard.Memory),
			shareBar(shard.Memory, p.FullestEven, p.Totals.Memory, barWidth))
	}
	p.table(t)
}

func (p *capacityPage) heavySlots() {
	t := newTable("What no split can divide", "keys", "memory", "<against an even share of "+units.Size(p.EvenShare))
	for _, slot := range p.HeavySlots {
		verdict := units.Percent(slot.Memory, p.EvenShare) + " of it"
		if slot.OverShare {
			verdict = fmt.Sprintf("%.2f times: its shard stays too full", float64(slot.Memory)/float64(max(p.EvenShare, 1)))
		}
		t.add(fmt.Sprint("slot ", slot.Slot), units.Count(slot.Keys), p.size(slot.Memory), verdict)
		for _, tag := range slot.Tags {
			t.add("  tag "+keyname.Display("{"+string(tag.Name)+"}"), units.Count(tag.Keys), p.size(tag.Memory))
		}
		for _, k := range slot.BigKeys {
			t.add("  key "+keyname.Display(string(k.Name)), "", view.Memory(k.Memory, k.Rough), strings.TrimSpace(view.AllocatedSuffix(k.Memory, k.Allocated)))
		}
	}
	p.table(t)
}

func (p *capacityPage) databases() {
	if len(p.Databases) < 2 {
		return
	}
	t := newTable("Databases", "keys", "with TTL", "to restore")
	for _, db := range lists.Head(p.Databases, p.rows()) {
		t.add(view.Database(db.DB), units.Count(db.Keys), units.Count(db.WithTTL), p.size(db.Bytes))
	}
	t.addMore(len(p.Databases)-p.rows(), "database")
	p.table(t)
}

func (p *capacityPage) machine() {
	m, title := &p.Machine, "Machine"
	if m.For != "" {
		title = "Machine for each shard"
	}
	t := newTable(title, "memory", "<basis")
	add := func(allowances []capacity.Allowance) {
		for _, a := range allowances {
			t.add("  "+a.Item, units.Size(a.Bytes), a.Basis)
		}
	}
	add(m.Within)
	t.add("maxmemory", p.size(m.MaxMemory), view.MaxMemoryLine(m))
	add(m.Beyond)
	t.add("RAM", p.size(m.RAM), "rounded up to a GiB")
	p.table(t)
	if m.For != "" {
		p.wrapped("  ", dim, "Sized for the fullest, "+m.For+".")
	}
	p.wrapped("  ", dim, view.RulesOfThumb)
	switch limit := m.Configured; {
	case limit == nil:
	case limit.Fits:
		p.line("  %s %s of the configured maxmemory, %s.", view.UseOf(limit), units.Percent(limit.Used, limit.MaxMemory), units.Size(limit.MaxMemory))
	case limit.Policy == "noeviction":
		p.overLimit(limit, "refuse writes")
	default:
		p.overLimit(limit, "evict keys at once")
	}
}

func (p *capacityPage) overLimit(limit *capacity.ConfiguredLimit, effect string) {
	p.wrapped("  ", red, fmt.Sprintf("%s %s, over the configured maxmemory of %s: under %s the server would %s.",
		view.UseOf(limit), units.Size(limit.Used), units.Size(limit.MaxMemory), keyname.Printable(limit.Policy), effect))
}
