package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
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
	recent  [keyname.Slots]uint32 // memory<<8 | keys, until either overflows: small enough to stay in cache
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
	slots, tags := b.Slots()
	keys := b.Keys[:len(slots)]
	if len(slots) > scan.ManyKeys {
		lists.Prefetch(p.recent[:])
	}
	for i, slot := range slots {
		recent := &p.recent[slot%keyname.Slots]
		if sum := uint64(*recent) + uint64(min(keys[i].Memory, 1<<32))<<8 + 1; sum>>32 == 0 && uint8(sum) != 0 {
			*recent = uint32(sum)
		} else {
			p.empty(int(slot)).AddKey(keys[i].Memory)
		}
		if p.sampler.mayTake(slot) {
			p.sampler.offer(nameHash(slot, &keys[i]))
		}
	}
	p.names, p.items = b.Names, p.items[:0]
	for _, tag := range tags {
		p.items = appendItem(p.items, tag.Start, tag.End, keys[tag.Key].Memory, 1)
	}
	p.tags.sum(p.names, p.items, nil)
}

// empty moves a slot's recent keys to its tally, and returns that.
func (p *slotPart) empty(slot int) *summary.Tally {
	p.slots[slot].Add(summary.Tally{Keys: int64(uint8(p.recent[slot])), Memory: int64(p.recent[slot] >> 8)})
	p.recent[slot] = 0
	return &p.slots[slot]
}

func (c *slotCollector) Merge(part scan.Part) {
	p := part.(*slotPart)
	if c.tags.merge(&p.tags, p.names); !p.known {
		c.parts, p.known = append(c.parts, p), true
	}
}

func (c *slotCollector) Finish(s *aggregate.Summary) {
	const behindSkew = 3
	s.Slots = make(aggregate.Slots, 0, min(s.Totals.Keys, keyname.Slots))
	s.Tags, _ = c.tags.ranked()
	for slot := range keyname.Slots {
		var tally summary.Tally
		for _, p := range c.parts {
			tally.Add(*p.empty(slot))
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
