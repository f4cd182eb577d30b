package collect

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// oldestCompared is the first release in a comparison. Nobody moves to an older one.
const oldestCompared = "redis-6.2"

// compareCollector sizes the keys for every release, in the one pass.
type compareCollector struct {
	scanner  *scan.Scanner
	releases []*comparedRelease
}

type comparedRelease struct {
	row      summary.ReleaseRow
	options  summary.Sizing
	model    *memory.Model
	keyspace *memory.Keyspace
}

// A comparePart is a [scan.Watcher], since sizing needs a look inside each value.
type comparePart struct {
	now    summary.Time
	sizers []*memory.Sizer
	sizes  []memory.Size // of each key of the batch, on each release
	keys   []summary.Key
	slots  []uint16
}

func newCompareCollector(scanner *scan.Scanner) *compareCollector {
	c, targets := &compareCollector{scanner: scanner}, memory.Targets()
	for _, target := range targets[slices.Index(targets, oldestCompared):] {
		r := &comparedRelease{options: scanner.Settings.Sizing}
		r.row.Target, r.options.Target = target, target
		r.model, _ = memory.NewModel(scanner.Info(), r.options) // the Scanner's own model has taken the other options
		r.keyspace = r.model.NewKeyspace()
		c.releases = append(c.releases, r)
	}
	return c
}

func (c *compareCollector) Part() scan.Part {
	p := &comparePart{now: c.scanner.Now()}
	for _, r := range c.releases {
		p.sizers = append(p.sizers, memory.NewSizer(r.model))
	}
	return p
}

func (p *comparePart) Watch(visitors []parser.Visitor, e *parser.Entry) []parser.Visitor {
	if e.Type != parser.TypeString {
		for _, sizer := range p.sizers {
			visitors = append(visitors, sizer.Begin(e))
		}
	}
	return visitors
}

func (p *comparePart) Watched(e *parser.Entry) {
	for _, sizer := range p.sizers {
		p.sizes = append(p.sizes, memory.Size{})
		sizer.Finish(e, &p.sizes[len(p.sizes)-1])
		if key := (summary.Key{HasExpiry: e.HasExpiry, ExpiresMs: e.ExpiresMs}); e.Type == parser.TypeModule && !key.ExpiredAt(p.now) {
			sizer.KeepShared()
		}
	}
}

func (p *comparePart) Add(b *scan.Batch) {
	p.keys = b.Keys
	p.slots, _ = b.Slots()
}

func (c *compareCollector) Merge(part scan.Part) {
	p, now := part.(*comparePart), c.scanner.Now()
	for i := range p.keys {
		k := &p.keys[i]
		resident := memory.Resident{DB: int(k.DB), Slot: int(p.slots[i]), NameLen: len(k.Name), HasTTL: k.HasExpiry}
		for j, r := range c.releases {
			size := &p.sizes[i*len(c.releases)+j]
			if r.row.Memory += size.Memory; !k.ExpiredAt(now) {
				resident.Allocated, resident.FieldTTLs, resident.Packing = size.Allocated, size.FieldTTLs, &size.Packing
				r.keyspace.Add(&resident, 1)
			}
		}
	}
	for j, r := range c.releases {
		r.keyspace.TakeShared(p.sizers[j])
		addNames(r.keyspace, p.keys, p.slots, now)
	}
	p.sizes = p.sizes[:0]
}

func (c *compareCollector) Finish(s *aggregate.Summary) {
	info := c.scanner.Info()
	for _, r := range c.releases {
		if r.row.RestoreBytes = r.keyspace.Restore().Bytes; s.Settings.Filter.IsZero() {
			r.row.RestoreBytes += r.model.Scripts(info).Bytes
		}
		r.row.Loads, r.row.Reason = memory.Verdict(info, r.options)
		s.Releases = append(s.Releases, r.row)
	}
}
