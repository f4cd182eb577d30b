package analyze

import (
	"bytes"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/keyname"
)

// ExactTags is how many distinct hash tags are counted exactly.
const ExactTags = 16384

// slotCollector keeps all that needs a key's slot.
type slotCollector struct {
	now     Time
	slots   [keyname.Slots]Tally
	tags    nameCounter
	tagged  []heavy.Item
	sampler nameSampler
	restore *memory.Tally
}

func newSlotCollector(model *memory.Model, now Time) *slotCollector {
	return &slotCollector{now: now, tags: newNameCounter(ExactTags), sampler: newNameSampler(), restore: model.NewTally()}
}

func (c *slotCollector) add(b *batch) {
	var slots [batchKeys]uint16
	c.tagged = c.tagged[:0]
	start, brace := 0, -1 // brace is the next "{" in all the names
	for i := range b.keys {
		k := &b.keys[i]
		hashed := k.Name
		if brace < start {
			brace = start + int(min(uint(bytes.IndexByte(b.names[start:], '{')), uint(len(b.names))))
		}
		if brace < start+len(k.Name) {
			if tag := keyname.Tag(k.Name); tag != nil {
				hashed = tag
				c.tagged = append(c.tagged, heavy.Item{Weight: k.Memory, Start: uint32(brace + 1), End: uint32(brace + 1 + len(tag))})
			}
		}
		slots[i] = keyname.SlotOfPart(hashed)
		start += len(k.Name)
	}
	c.tags.count(b.names, c.tagged)
	// In a loop of their own, the cache misses overlap.
	for i := range b.keys {
		c.slots[slots[i]%keyname.Slots].count(&b.keys[i])
	}
	for i := range b.keys {
		k, slot := &b.keys[i], int(slots[i])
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
