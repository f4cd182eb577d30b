package collect

import (
	"bytes"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
)

// ExactTags is how many distinct hash tags are counted exactly.
const ExactTags = 16384

// slotCollector keeps all that needs a key's slot.
type slotCollector struct {
	parts []*slotPart
	tags  nameCounter
}

// A slotPart keeps its slots and its sample until the end: they are too large to
// merge after each batch, and their order does not matter.
type slotPart struct {
	slots   [keyname.Slots]summary.Tally
	sampler nameSampler
	known   bool // to the whole

	names []byte
	items []heavy.Item
	tags  nameCounter
}

// NewSlotCollector returns the collector of slots and hash tags.
func NewSlotCollector() Collector { return &slotCollector{tags: newNameCounter(ExactTags)} }

func (c *slotCollector) Part() scan.Part { return &slotPart{sampler: newNameSampler()} }

func (p *slotPart) Add(b *scan.Batch) {
	slots, tagged := b.Slots()
	for i, slot := range slots {
		k := &b.Keys[i]
		if p.slots[slot%keyname.Slots].AddKey(k.Memory); p.sampler.mayTake(slot) {
			p.sampler.offer(nameHash(slot, k))
		}
	}
	p.names, p.items = b.Names, p.items[:0]
	for _, i := range tagged {
		k := &b.Keys[i]
		start := b.Bounds[i] + 1 + uint32(bytes.IndexByte(k.Name, '{'))
		p.items = append(p.items, heavy.Item{Weight: k.Memory, Count: 1, Start: start, End: start + uint32(bytes.IndexByte(b.Names[start:], '}'))})
	}
	p.tags.sum(p.names, p.items, nil)
}

func (c *slotCollector) Merge(part scan.Part) {
	p := part.(*slotPart)
	if c.tags.merge(&p.tags, p.names); !p.known {
		c.parts, p.known = append(c.parts, p), true
	}
}

func (c *slotCollector) Finish(s *summary.Summary) {
	const behindSkew = 3
	s.Slots = summary.Slots{}
	s.Tags, _ = c.tags.ranked()
	for slot := range keyname.Slots {
		var tally summary.Tally
		for _, p := range c.parts {
			tally.Add(p.slots[slot])
		}
		if tally.Keys > 0 {
			s.Slots = append(s.Slots, summary.SlotRow{Slot: slot, Tally: tally})
		}
	}
	sampler := newNameSampler()
	for _, p := range c.parts {
		for _, hash := range p.sampler.sample {
			sampler.offer(hash)
		}
	}
	source := &s.Sources[0]
	source.Sample, source.TopSlots, source.TopTags = sampler.sample, s.Slots.Largest(behindSkew), s.Tags.Trimmed(behindSkew).Rows
}
