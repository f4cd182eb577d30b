package text

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/traffic"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

type trafficPage struct {
	page
	*traffic.Result
	showDB bool
}

// Traffic writes what a MONITOR capture or an append-only file shows, for a terminal.
func Traffic(w io.Writer, result *traffic.Result, style view.Style) error {
	p := &trafficPage{page: page{Style: style}, Result: result}
	p.showDB = slices.ContainsFunc(p.Keys, func(k traffic.Key) bool { return k.DB != 0 }) ||
		slices.ContainsFunc(p.WholeValues, func(k traffic.WholeValue) bool { return k.DB != 0 })
	p.damage(slices.Concat([]summary.Source{{Name: p.Name, Error: p.Error}}, p.Sources))
	p.facts(append([]string{p.paint(bold, keyname.Display(p.Name))}, p.span()...))
	p.scanned(p.Sources)
	rates := ""
	if p.PerSecond > 0 {
		rates = fmt.Sprintf("   %s a second, %s at the peak", rate(p.PerSecond), rate(p.Peak))
	}
	p.line("%s%s", p.paint(bold, units.Of(p.Lines.Commands, "command")), rates)
	p.events()
	if len(p.Findings) > 0 {
		p.findings(p.Findings)
	}
	p.keys()
	p.wholeValues()
	p.families()
	p.commands()
	p.clients()
	p.bullets("Notes", p.Notes)
	return p.writeTo(w)
}

func (p *trafficPage) span() []string {
	from := units.Time(int64(p.From))
	switch {
	case p.Log == nil:
		return []string{strconv.FormatFloat(p.Seconds, 'f', 2, 64) + " s from " + from}
	case p.From == 0:
		return []string{"append-only file, no timestamps"}
	}
	return []string{"append-only file", from + " to " + units.Time(int64(p.To))}
}

func (p *trafficPage) events() {
	switch {
	case p.Log == nil || len(p.Events) > 0 || p.Error != "":
	case p.Lines.Unknown+p.Log.Scripts > 0:
		p.line("No flush or burst of deletes shows, but a script or a renamed command may hide one.")
	default:
		p.line("No flush, and no burst of deletes.")
	}
	t := newTable("Destroyed data", "db", "keys", "<at (UTC)", "position", "<by", "<mostly")
	for _, e := range p.Events {
		db, keys, at, by, family := "all", "all", "", "a client", ""
		if e.OtherDB != nil {
			db = fmt.Sprint(*e.DB, ", ", *e.OtherDB)
		} else if e.DB != nil {
			db = strconv.Itoa(*e.DB)
		}
		if e.At != 0 {
			at = units.TimeAs(time.DateTime, int64(e.At))
		}
		if e.Keys != nil {
			keys, family = units.Count(*e.Keys), shorten(e.Pattern.String(), 20)
			by = map[traffic.Cause]string{traffic.ByClient: by, traffic.ByExpiry: "expiry?", traffic.ByEither: "client or eviction"}[e.Cause]
		}
		t.add(e.Command, db, keys, at, strconv.FormatInt(e.Position, 10), by, family)
	}
	p.table(t)
}

func rate(perSecond float64) string {
	switch {
	case perSecond == 0:
		return ""
	case perSecond < 10:
		return strconv.FormatFloat(perSecond, 'g', 2, 64)
	}
	return units.Count(arith.Round(perSecond))
}

func (p *trafficPage) usageCells(u *traffic.Usage) []string {
	hits := units.Count(u.Hits)
	if u.Missed > 0 {
		hits = "+" + hits
	}
	reads := units.Percent(u.Reads, u.Hits)
	if p.Log != nil {
		reads = ""
	}
	return []string{hits, rate(u.PerSecond), rate(u.Peak), reads}
}

func (p *trafficPage) db(db int) string {
	if p.showDB {
		return strconv.Itoa(db)
	}
	return ""
}

func (p *trafficPage) keys() {
	title := "Busiest keys"
	if p.Log != nil {
		title = "Most written keys"
	}
	t := newTable(title, "db", "hits", "a second", "peak", "reads", "<type", "memory", "allocated")
	for i := range p.Keys {
		k, typ, memory, allocated := &p.Keys[i], "", "", ""
		if k.Size != nil {
			typ, memory, allocated = k.Type, units.Size(k.Memory), view.Allocated(k.Memory, k.Allocated)
		} else if k.Absent {
			memory = "absent"
		}
		t.add(k.Key.String(), slices.Concat([]string{p.db(k.DB)}, p.usageCells(&k.Usage), []string{typ, memory, allocated})...)
	}
	p.table(t)
}

func (p *trafficPage) wholeValues() {
	t := newTable("Read or freed whole", "db", "<commands", "calls", "memory", "allocated", "bytes touched")
	for _, k := range p.WholeValues {
		t.add(k.Key.String(), p.db(k.DB), strings.Join(k.Commands, " "), units.Count(k.Calls), units.Size(k.Memory),
			view.Allocated(k.Memory, k.Allocated), units.Size(k.Bytes))
	}
	p.table(t)
}

func (p *trafficPage) families() {
	t := newTable("Key families", "hits", "a second", "peak", "reads", "<share")
	for i := range p.Families {
		f := &p.Families[i]
		t.add(f.Pattern.String(), append(p.usageCells(&f.Usage), shareBar(f.Hits, p.Families[0].Hits, p.Hits, barWidth))...)
	}
	p.table(t)
}

func (p *trafficPage) commands() {
	t := newTable("Commands", "calls", "a second", "<share", "<")
	shown := lists.Head(p.Commands, p.rows())
	for _, c := range shown {
		remark := ""
		if c.Unknown {
			remark = "keys unknown"
		}
		t.add(c.Command.String(), units.Count(c.Calls), rate(c.PerSecond), shareBar(c.Calls, shown[0].Calls, p.Lines.Commands, barWidth), remark)
	}
	t.addMore(len(p.Commands)-len(shown), "command")
	p.table(t)
}

func (p *trafficPage) clients() {
	t := newTable("Clients", "connections", "calls", "a second", "<share")
	for _, c := range p.Clients {
		connections := ""
		if c.Connections > 0 {
			connections = units.Count(c.Connections)
		}
		t.add(c.Client.String(), connections, units.Count(c.Calls), rate(c.PerSecond), shareBar(c.Calls, p.Clients[0].Calls, p.Lines.Commands, barWidth))
	}
	p.table(t)
}
