package analyze

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/internal/keyname"
)

// ExactTags is how many distinct hash tags are counted exactly.
const ExactTags = 16384

// slotCollector keeps all that needs a key's slot.
type slotCollector struct {
	now     Time
	slots   [keyname.Slots]Tally
	tags    nameCounter
	sampler nameSampler
	restore *memory.Tally
}

func newSlotCollector(model *memory.Model, now Time) *slotCollector {
	return &slotCollector{now: now, tags: newNameCounter(ExactTags), sampler: newNameSampler(), restore: model.NewTally()}
}

func (c *slotCollector) add(keys []Key) {
	for i := range keys {
		k := &keys[i]
		slot, tag := keyname.Slot(k.Name)
		c.slots[slot%keyname.Slots].count(k)
		if tag != nil {
			c.tags.count(tag, k)
		}
		c.sampler.offer(slot, k)
		if !k.ExpiredAt(c.now) {
			c.restore.Add(memory.Resident{
				DB: int(k.DB), Slot: slot, NameLen: len(k.Name), Allocated: k.Allocated, HasTTL: k.HasExpiry, FieldTTLs: k.FieldTTLs,
			})
		}
	}
}

func (c *slotCollector) finish(s *Summary) {
	const behindSkew = 3
	s.Slots, s.Tags, s.Restore = Slots{}, c.tags.ranked(), c.restore.Restore()
	for slot, tally := range c.slots {
		if tally.Keys > 0 {
			s.Slots = append(s.Slots, SlotRow{slot, tally})
		}
	}
	source := &s.Sources[0]
	source.Sample, source.TopSlots, source.TopTags = c.sampler.sample, s.Slots.Largest(behindSkew), s.Tags.Trimmed(behindSkew).Rows
}
