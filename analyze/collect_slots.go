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
	now      Time
	slots    [mostWorkers]*[keyname.Slots]Tally // apart, so that each stays with its core
	tags     nameCounter
	sampler  nameSampler
	restore  *memory.Tally
	resident memory.Resident
}

func newSlotCollector(model *memory.Model, now Time) *slotCollector {
	return &slotCollector{now: now, tags: newNameCounter(ExactTags), sampler: newNameSampler(), restore: model.NewTally()}
}

func (c *slotCollector) add(b *batch) {
	slots := b.room.picked[:b.count]
	keyname.SlotsOfParts(slots, b.names, b.bounds[:b.count+1])
	c.addTags(b, slots)
	if c.slots[b.worker] == nil {
		c.slots[b.worker] = new([keyname.Slots]Tally)
	}
	tallies, rows := c.slots[b.worker], b.rows[:len(slots)]
	for i, slot := range slots {
		if tallies[slot%keyname.Slots].count(rows[i].memory); c.sampler.mayTake(slot) {
			c.sampler.offer(slot, b.key(uint16(i)))
		}
	}
	if !c.restore.BySlot() {
		for i := range b.allKinds() {
			c.addResidents(&b.kinds[i].Key, b.kinds[i].keys-b.kinds[i].expired, 0)
		}
		return
	}
	for i, slot := range slots {
		if k := b.kindOf(&rows[i]); k.expired == 0 || !b.key(uint16(i)).ExpiredAt(c.now) {
			c.addResidents(&k.Key, 1, slot)
		}
	}
}

// addTags counts the keys that have a hash tag, and corrects their slots.
func (c *slotCollector) addTags(b *batch, slots []uint16) {
	var memory int64
	tagged, next, end := b.room.items[:0], 0, 0
	for {
		brace := bytes.IndexByte(b.names[end:], '{')
		if brace < 0 {
			break
		}
		for brace += end; end <= brace; next++ {
			end = int(b.bounds[next+1])
		}
		if tag, weight := keyname.Tag(b.name(uint16(next-1))), b.rows[next-1].memory; tag != nil {
			slots[next-1] = keyname.SlotOfPart(tag)
			tagged = append(tagged, heavy.Item{Weight: weight, Start: uint32(brace + 1), End: uint32(brace + 1 + len(tag))})
			memory += weight
		}
	}
	c.tags.count(b.names, tagged, tagged, memory)
}

// addResidents adds so many keys like k to the restore total.
func (c *slotCollector) addResidents(k *Key, count int64, slot uint16) {
	if count > 0 {
		r := &c.resident // a literal would be built and then copied, which stalls
		r.DB, r.Slot, r.NameLen, r.Allocated, r.HasTTL, r.FieldTTLs = int(k.DB), int(slot), len(k.Name), k.Allocated, k.HasExpiry, k.FieldTTLs
		c.restore.AddMany(r, count)
	}
}

func (c *slotCollector) finish(s *Summary) {
	const behindSkew = 3
	s.Slots, s.Tags, s.Restore = Slots{}, c.tags.ranked(), c.restore.Restore()
	for slot := range keyname.Slots {
		var tally Tally
		for _, tallies := range c.slots {
			if tallies != nil {
				tally.Add(tallies[slot])
			}
		}
		if tally.Keys > 0 {
			s.Slots = append(s.Slots, SlotRow{slot, tally})
		}
	}
	source := &s.Sources[0]
	source.Sample, source.TopSlots, source.TopTags = c.sampler.sample, s.Slots.Largest(behindSkew), s.Tags.Trimmed(behindSkew).Rows
}
