package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/rdblens/rdblens/analyze/inspect"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

type familyPage struct {
	page
	*inspect.Family
}

// Family writes the description of a key family for a terminal.
func Family(w io.Writer, family *inspect.Family, style view.Style) error {
	p := &familyPage{page{Style: style}, family}
	p.damage(p.Sources)
	p.sources(p.Sources)
	p.scope(p.Filter, false)
	p.figures()
	p.sample()
	p.distributions(&p.Distributions)
	p.largest()
	p.bullets("Notes", p.Notes)
	return p.writeTo(w)
}

func (p *familyPage) figures() {
	var names, encodings []string
	for _, name := range p.Families {
		names = append(names, name.String())
	}
	for _, row := range p.Encodings {
		encodings = append(encodings, fmt.Sprintf("%s %s (%s)", units.Count(row.Keys), row.Type, row.Encoding))
	}
	t := &p.Totals
	p.heading(shorten(strings.Join(names, ", "), longestName))
	if purpose := view.Purpose(p.Contents); purpose != "" {
		p.fact("holds", "%s", purpose)
	}
	p.wrapped(fmt.Sprintf("  %-13s", "keys"), plain, strings.Join(encodings, ", "))
	p.fact("memory", "%s by MEMORY USAGE, %s allocated, %s in the dump", view.Memory(t.Memory, t.Rough > 0), view.Memory(t.Allocated, t.Rough > 0), units.Size(t.Disk))
	p.fact("average", "%s", units.Size(summary.Tally{Keys: t.Keys, Memory: t.Memory}.Average()))
	p.fact("no TTL", "%s (%s)", units.Of(t.WithoutTTL, "key"), units.Size(t.WithoutTTLMemory))
	if t.Expired > 0 {
		p.fact("expired", "%s (%s)", units.Of(t.Expired, "key"), units.Size(t.ExpiredMemory))
	}
	if len(p.Distributions.Idle) == 0 {
		p.fact("idle", "not recorded: that takes an LRU maxmemory-policy")
	}
}

func (p *familyPage) sample() {
	formats := newTable("Formats", "keys", "average")
	for _, row := range p.Formats {
		formats.add(row.Format, units.Percent(row.Keys, p.Sampled), units.Size(row.Average()))
	}
	p.table(formats)
	fields := newTable("Common fields", "hashes", "average value")
	for _, row := range p.Fields {
		fields.add(row.Field.String(), units.Percent(row.Hashes, p.SampledHashes), units.Size(row.AverageLength))
	}
	if p.table(fields); p.Sampled < p.Totals.Keys && len(p.Formats) > 0 {
		p.footnote(fmt.Sprintf("From a sample of %s.", units.Of(p.Sampled, "key")))
	}
}

func (p *familyPage) largest() {
	t := newTable("Largest keys", "db", "elements", "memory", "allocated", "<dump")
	for i := range p.Largest {
		k, db := &p.Largest[i], ""
		if k.DB != 0 {
			db = fmt.Sprint(k.DB)
		}
		t.add(keyname.Display(string(k.Name)), db, view.Optional(k.Elements, units.Count), view.Memory(k.Memory, k.Rough), view.Allocated(k.Memory, k.Allocated), view.SourceOf(k))
	}
	p.table(t)
}
