package html

import (
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

type capacityPage struct {
	page
	*capacity.Capacity
	rough bool
}

// Capacity writes a capacity as one page.
func Capacity(w io.Writer, capacity *capacity.Capacity, _ view.Style) error {
	return web.Write(w, func(blank *web.Page) {
		p := capacityPage{page{blank}, capacity, capacity.Totals.Rough > 0}
		p.Head("Capacity plan", titleOf(p.Sources), p.about(p.Sources), scope(p.Filter, p.Redacted), p.headline(), p.doubt(), p.verdict(), p.configured())
		p.Section("releases", "Releases", "The same keys on each release", "", p.releases())
		if p.Sharding != nil {
			p.Section("shards", "Shards", "Over "+units.Of(int64(len(p.Even)), "shard"), "An even share is "+view.Memory(p.EvenShare, p.rough)+".",
				web.Grid(p.split("even-table", "Even split", "As redis-cli makes it.", p.Even), p.balanced()), p.heavySlots())
		}
		p.Section("machine", "Machine", "The machine", "", p.machine(), web.Grid(p.restoreParts(&p.Restore, p.rough), p.databases()))
		p.indexes(p.Indexes, "")
		p.notes(slices.DeleteFunc(append([]string{p.UsedMemoryNote}, p.Notes...), func(note string) bool { return note == "" }))
	})
}

func (p capacityPage) headline() web.HTML {
	m, scope := &p.Machine, ""
	if m.For != "" {
		scope = " for each shard"
	}
	keys := view.Memory(p.Totals.Memory, p.rough) + " by MEMORY USAGE" + view.AllocatedSuffix(p.Totals.Memory, p.Totals.Allocated)
	return web.Stats(restoreStat(p.Bytes, p.rough, p.Complete, p.Sources),
		web.Stat{ID: "maxmemory", Label: "maxmemory" + scope, Text: view.Memory(m.MaxMemory, p.rough), Value: m.MaxMemory,
			Remark: view.MaxMemoryLine(m)},
		web.Stat{ID: "ram", Label: "RAM" + scope, Text: view.Memory(m.RAM, p.rough), Value: m.RAM, Remark: "rounded up to a GiB"},
		web.Stat{ID: "total_keys", Label: "Keys", Text: units.Count(p.Totals.Keys), Value: p.Totals.Keys, Remark: keys})
}

func (p capacityPage) doubt() web.HTML {
	return web.If(p.Doubt != "", web.Banner(web.Warning, "Not all is sized", web.Text(p.Doubt)))
}

func (p capacityPage) verdict() web.HTML {
	switch reason := web.Text(p.LoadReason); {
	case !p.Complete:
		return web.Banner(web.Bad, "May not load", reason)
	case !p.Loads:
		return web.Banner(web.Bad, "Would not load", reason)
	case reason != "":
		return web.Banner(web.Warning, "Would load, but", reason)
	}
	return web.Banner(web.Good, "Would load", "")
}

func (p capacityPage) configured() web.HTML {
	limit := p.Machine.Configured
	if limit == nil {
		return ""
	}
	use := web.F("%s %s of %s, under the policy %s.", view.UseOf(limit), units.Size(limit.Used), units.Size(limit.MaxMemory), limit.Policy)
	if limit.Fits {
		return web.Banner(web.Good, "Fits the configured maxmemory", use)
	}
	return web.Banner(web.Bad, "Over the configured maxmemory", use)
}

func (p capacityPage) releases() web.HTML {
	rows, reasons, unchecked := view.Releases(p.Capacity)
	t := web.NewTable("release-table", "releases", "<Release", "To restore", "Change", "MEMORY USAGE?", "<Loads")
	largest := view.Largest(rows, func(row view.Release) int64 { return row.RestoreBytes })
	for _, row := range rows {
		loads := web.Badge(web.Good, "yes")
		if !row.Loads {
			loads = web.Badge(web.Bad, "no")
		} else if row.Reason != "" {
			loads = web.Badge(web.Warning, "yes")
		}
		change := web.Figure(row.Change, view.SignedSize(row.Change))
		change.Markup += web.If(row.Percent != "", web.F(` <small>%s</small>`, row.Percent))
		name := web.Text(row.Title) + web.If(row.Current, " "+web.Badge(web.Plain, "current")) + web.If(row.Best, " "+web.Badge(web.Good, "best"))
		t.Add(web.Cell{Markup: name}, p.Bar(row.RestoreBytes, largest, "first", view.Memory(row.RestoreBytes, p.rough)), change,
			memoryCell(row.Memory, p.rough), web.Cell{Markup: loads + web.Text(row.Note)})
	}
	var notes web.HTML
	for i, reason := range reasons {
		notes += web.Caption(fmt.Sprintf("(%d) %s", i+1, reason))
	}
	return web.Card("", view.ReleaseLegend, t.HTML(), notes,
		web.If(unchecked, web.Caption("* Its model was never checked against a server.")))
}

func (p capacityPage) split(id, title, caption string, shards []capacity.Shard) web.HTML {
	t := web.NewTable(id, title, "<Slots", "Keys", "Memory", "Share")
	for _, shard := range lists.Head(shards, 5*p.Rows) {
		t.Add(web.Figure(int64(shard.FirstSlot), fmt.Sprintf("%d-%d", shard.FirstSlot, shard.LastSlot)), countCell(shard.Keys),
			memoryCell(shard.Memory, p.rough), p.Bar(shard.Memory, p.FullestEven, "first", units.Percent(shard.Memory, p.Totals.Memory)))
	}
	return web.Card(title, caption, t.HTML(), leftOut(5*p.Rows, len(shards), "shard"))
}

func (p capacityPage) balanced() web.HTML {
	if p.FullestBalanced >= p.FullestEven {
		return web.Card("Balanced split", "", web.Caption(view.AlreadyBalanced))
	}
	return p.split("balanced-table", "Balanced split",
		fmt.Sprintf("The fullest shard holds %s instead of %s.", view.Memory(p.FullestBalanced, p.rough), view.Memory(p.FullestEven, p.rough)), p.Balanced)
}

func (p capacityPage) heavySlots() web.HTML {
	t := web.NewTable("heavy-table", "heavy slots", "<Slot", "<Mostly", "Keys?", "Memory", "Of an even share")
	for _, slot := range lists.Head(p.HeavySlots, p.Rows) {
		var holds []web.HTML
		for _, tag := range slot.Tags {
			holds = append(holds, web.F("<div>%s</div>", p.Name("{"+string(tag.Name)+"}")))
		}
		for _, k := range slot.BigKeys {
			holds = append(holds, web.F("<div>%s</div>", p.Name(string(k.Name))))
		}
		share := web.Figure(slot.Memory, units.Percent(slot.Memory, p.EvenShare))
		if slot.OverShare {
			share.Markup = web.Badge(web.Warning, units.Percent(slot.Memory, p.EvenShare))
		}
		t.Add(slotCell(slot.Slot), web.Cell{Markup: web.Join(holds...)}, countCell(slot.Keys), memoryCell(slot.Memory, p.rough), share)
	}
	return web.Card("What no split can divide", "A slot that holds more than an even share keeps its shard too full.", t.HTML(), leftOut(p.Rows, len(p.HeavySlots), "slot"))
}

func (p capacityPage) machine() web.HTML {
	m := &p.Machine
	card := func(id, title string, allowances []capacity.Allowance, sum string, total int64) web.HTML {
		t := web.NewTable(id, title, "<Item", "<Basis?", "Memory")
		for _, a := range allowances {
			t.Add(web.Words(a.Item), web.Cell{Markup: web.Caption(a.Basis)}, sizeCell(a.Bytes))
		}
		t.AddSum(web.Words(sum), web.Cell{}, memoryCell(total, p.rough))
		return web.Card(title, "", t.HTML())
	}
	caption := view.RulesOfThumb
	if m.For != "" {
		caption = "Sized for the fullest shard, " + m.For + ". " + caption
	}
	beyond := append([]capacity.Allowance{{Item: "maxmemory", Bytes: m.MaxMemory}}, m.Beyond...)
	return web.Caption(caption) + web.Grid(card("within-table", "Within maxmemory", m.Within, "maxmemory, rounded up", m.MaxMemory),
		card("beyond-table", "Beyond it", beyond, "RAM, rounded up", m.RAM))
}

func (p capacityPage) databases() web.HTML {
	if len(p.Databases) < 2 {
		return ""
	}
	t := web.NewTable("database-table", "databases", "<Database", "Keys", "With TTL", "To restore")
	for _, db := range lists.Head(p.Databases, p.Rows) {
		t.Add(web.Words(view.Database(db.DB)), countCell(db.Keys), countCell(db.WithTTL), memoryCell(db.Bytes, p.rough))
	}
	return web.Card("Databases", "", t.HTML(), leftOut(p.Rows, len(p.Databases), "database"))
}
