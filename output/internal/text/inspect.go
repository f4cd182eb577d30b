package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/rdblens/rdblens/analyze/inspect"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/parser"
)

type inspectPage struct {
	page
	*inspect.Result
	savedMs int64 // or 0
}

// Inspect writes the inside of a key for a terminal. The result must have a Key.
func Inspect(w io.Writer, result *inspect.Result, style view.Style) error {
	p := &inspectPage{page: page{Style: style}, Result: result}
	p.damage(p.Sources)
	for _, source := range p.Sources {
		if source.Name == p.Key.Details().Source {
			p.savedMs = 1000 * int64(source.SavedAt)
			p.scanned([]summary.Source{source})
			break
		}
	}
	p.others()
	p.figures()
	p.paths()
	p.largest()
	p.sizes()
	p.fields()
	if p.Stream != nil {
		p.groups()
	}
	p.compression()
	return p.writeTo(w)
}

func (p *inspectPage) others() {
	t := newTable(fmt.Sprintf("Not shown: %s of this name", units.Of(p.OtherCount, "other key")), "db", "<type", "<dump")
	for _, place := range p.Others {
		t.add(place.Key.String(), fmt.Sprint(place.DB), place.Type, keyname.Display(place.Source))
	}
	if p.table(t); p.OtherCount > 0 {
		p.line("  %s", p.paint(yellow, "Choose one with "+wording.Say("Filter.DBs")+", or by naming its dump alone."))
	}
}

func (p *inspectPage) figures() {
	k := p.Key
	p.heading(shorten(keyname.Display(string(k.Name)), longestName))
	p.fact("type", "%s (%s), db %d, slot %d", k.TypeName(), k.Encoding, k.DB, k.Slot())
	p.fact("memory", "%s by MEMORY USAGE, %s allocated, %s in the dump",
		view.Memory(k.Memory, k.Rough), view.Memory(k.Allocated, k.Rough), units.Size(k.Disk))
	switch {
	case k.Type == parser.TypeString:
		p.fact("length", "%s", units.Of(k.Elements, "byte"))
	case p.Module != nil:
		p.fact("elements", "%s", units.Of(k.Elements, wording.ElementNoun(k)))
		for _, fact := range p.Module.Facts() {
			p.fact(fact.Name, "%s", fact.Text)
		}
	case k.Elements == summary.Absent:
		p.fact("contents", "readable only by its module")
	default:
		p.fact("elements", "%s, of %s together", units.Count(k.Elements), units.Size(p.Bytes))
	}
	if k.HasExpiry {
		p.fact("expires", "%s", p.moment(k.ExpiresMs))
	} else {
		p.fact("expires", "never")
	}
	if k.Freq != summary.Absent {
		p.fact("use", "LFU counter %d, about %s", k.Freq, units.Of(int64(k.Hits), "recent hit"))
	}
	if k.Idle != summary.Absent {
		p.fact("use", "idle for %s", units.Span(int64(k.Idle)))
	}
	if p.Value != nil {
		p.fact("value", "%s", showExcerpt(p.Value))
	}
	if p.Scores != nil {
		p.fact("scores", "%s to %s", p.Scores.Min, p.Scores.Max)
	}
	if ttls := p.FieldTTLs; ttls != nil {
		p.fact("field TTLs", "%s of %s, %s expired", units.Count(ttls.Fields), units.Count(k.Elements), units.Count(ttls.Expired))
		p.fact("  earliest", "%s", p.moment(ttls.EarliestMs))
		p.fact("  latest", "%s", p.moment(ttls.LatestMs))
	}
	if p.Stream != nil && p.Stream.Span != nil {
		span := p.Stream.Span
		p.fact("time span", "%s", units.Span(int64((span.LastMs-span.FirstMs)/1000)))
		p.fact("  first", "%s, %s", span.FirstID, units.Time(int64(span.FirstMs/1000)))
		p.fact("  last", "%s, %s", span.LastID, units.Time(int64(span.LastMs/1000)))
	}
}

func (p *inspectPage) paths() {
	document, ok := p.Module.(*module.Document)
	if !ok {
		return
	}
	t := newTable("Heaviest paths", "values", "memory", "share")
	for _, path := range lists.Head(document.Paths, p.rows()) {
		t.add(shorten(keyname.Printable(path.Path), longestName), units.Count(path.Values), units.Size(path.Bytes), units.Percent(path.Bytes, p.Key.Memory))
	}
	p.table(t)
}

// moment writes a time with its distance from the save.
func (p *inspectPage) moment(ms int64) string {
	if p.savedMs == 0 {
		return units.Time(ms / 1000)
	}
	return units.Time(ms/1000) + ", " + p.age(ms)
}

func (p *inspectPage) age(ms int64) string {
	switch seconds := ms/1000 - p.savedMs/1000; {
	case p.savedMs == 0:
		return units.Time(ms / 1000)
	case seconds == 0:
		return "at the save"
	case seconds > 0:
		return units.Span(seconds) + " after the save"
	default:
		return units.Span(-seconds) + " before the save"
	}
}

func showExcerpt(e *inspect.Excerpt) string {
	switch {
	case e == nil:
		return ""
	case e.Cut:
		return e.Text.String() + "…"
	}
	return e.Text.String()
}

func (p *inspectPage) largest() {
	title := [parser.TypeCount]string{
		parser.TypeList: "elements, by index", parser.TypeArray: "elements, by index", parser.TypeHash: "fields",
		parser.TypeSet: "members", parser.TypeZSet: "members", parser.TypeStream: "entries",
	}[p.Key.Type]
	t := newTable("Largest "+title, "size", "share", "score", "<expires", "<value")
	for _, e := range p.Largest {
		score, expires := "", ""
		if e.Score != nil {
			score = e.Score.String()
		}
		if e.ExpiresMs != 0 {
			expires = units.Time(e.ExpiresMs / 1000)
		}
		t.add(showExcerpt(&inspect.Excerpt{Text: e.Name, Cut: e.NameCut}), units.Size(e.Bytes), units.Percent(e.Bytes, p.Bytes),
			score, expires, shorten(showExcerpt(e.Value), 48))
	}
	if p.table(t); p.MembersHidden {
		p.footnote("Members are values, so each is given by its place in the dump. " + wording.Say("inspect.Options.Values") + " shows them.")
	}
}

func (p *inspectPage) sizes() {
	t := newTable("Element sizes", "elements", "<", "bytes", "<")
	for _, class := range p.Sizes {
		t.add(view.BucketLabel(summary.Bucket{From: class.From, Below: class.To + 1}, units.Size),
			units.Count(class.Elements), bar(class.Elements, p.Key.Elements, 2*barWidth),
			units.Size(class.Bytes), bar(class.Bytes, p.Bytes, 2*barWidth))
	}
	p.table(t)
}

func (p *inspectPage) fields() {
	f := p.Fields
	if f == nil {
		return
	}
	about := ""
	if f.Sampled < f.Count {
		about = "≈"
	}
	t := newTable("Field names", "fields", "share")
	for _, row := range f.Patterns {
		t.add(row.Pattern.String(), about+units.Count(row.Fields), units.Percent(row.Fields, f.Count))
	}
	if f.Others > 0 {
		t.add(summary.OtherRow, about+units.Count(f.Others), units.Percent(f.Others, f.Count))
	}
	if p.table(t); about != "" {
		p.footnote(fmt.Sprintf("From a sample of %s of the %s fields.", units.Count(f.Sampled), units.Count(f.Count)))
	}
}

func (p *inspectPage) groups() {
	if p.Stream.GroupCount == 0 {
		p.heading("No consumer groups")
	}
	for _, g := range p.Stream.Groups {
		p.heading("Group " + g.Name.String())
		unread := "the dump does not show how many are unread"
		if g.Lag != nil {
			unread = units.Count(*g.Lag) + " unread"
		}
		p.fact("delivered", "up to %s; %s", g.LastDelivered, unread)
		if oldest := g.Oldest; oldest == nil {
			p.fact("pending", "none")
		} else {
			owner := "no consumer"
			if oldest.Consumer != nil {
				owner = oldest.Consumer.String()
			}
			p.fact("pending", "%s, each delivered at most %s", units.Count(g.Pending), units.Of(int64(g.MaxDeliveries), "time"))
			p.fact("  oldest", "%s, held by %s, last delivered %s", oldest.ID, owner, p.age(oldest.DeliveredMs))
		}
		t := newTable("Consumers of "+shorten(g.Name.String(), 40), "pending", "<last seen")
		for _, consumer := range g.Consumers {
			t.add(consumer.Name.String(), units.Count(consumer.Pending), p.age(consumer.SeenMs))
		}
		t.addMore(int(g.ConsumerCount)-len(g.Consumers), "consumer")
		p.table(t)
	}
	if more := p.Stream.GroupCount - int64(len(p.Stream.Groups)); more > 0 {
		p.line("\n… %s, with %s pending in all groups", units.Of(more, "more group"), units.Count(p.Stream.Pending))
	}
}

func (p *inspectPage) compression() {
	c := p.Compression
	if c == nil {
		return
	}
	p.heading("If compressed")
	if c.Sampled == 0 {
		p.line("  Nothing to gain: no value reaches %s.", units.Size(inspect.ShortestCompressed))
		return
	}
	basis := []string{"Measured on " + units.Size(c.Sampled)}
	if c.Reach > 0 {
		basis = append(basis, "from the first "+units.Size(c.Reach)+" only")
	}
	if p.Key.Type != parser.TypeString {
		basis = append(basis, "of values, each compressed by itself")
	}
	p.line("  %s would take about %s with %s, which saves %s (%s).",
		units.Size(c.Bytes), units.Size(c.Compressed), c.Codec, units.Size(c.Saving), units.Percent(c.Saving, c.Bytes))
	p.footnote(strings.Join(basis, " ") + ".")
}
