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
	slotOf  [batchKeys]uint16
	tagged  []heavy.Item
	sampler nameSampler
	restore *memory.Tally
}

func newSlotCollector(model *memory.Model, now Time) *slotCollector {
	return &slotCollector{now: now, tags: newNameCounter(ExactTags), sampler: newNameSampler(), restore: model.NewTally()}
}

func (c *slotCollector) add(b *batch) {
	keys, slots := b.keys, c.slotOf[:len(b.keys)]
	keyname.SlotsOfParts(slots, b.names, b.bounds[:len(keys)+1])
	c.addTags(b)
	// In a loop of their own, the cache misses overlap.
	for i, slot := range slots {
		c.slots[slot%keyname.Slots].count(&keys[i])
	}
	for i, slot := range slots {
		if c.sampler.mayTake(slot) {
			c.sampler.offer(slot, &keys[i])
		}
	}
	for len(keys) > 0 {
		added := c.addResidents(keys, int(slots[0]))
		keys, slots = keys[added:], slots[added:]
	}
}

// addTags counts the keys that have a hash tag, and corrects their slots.
func (c *slotCollector) addTags(b *batch) {
	var memory int64
	tagged, next, end := c.tagged[:0], 0, 0
	for {
		brace := bytes.IndexByte(b.names[end:], '{')
		if brace < 0 {
			break
		}
		for brace += end; end <= brace; next++ {
			end = int(b.bounds[next+1])
		}
		k := &b.keys[next-1]
		if tag := keyname.Tag(k.Name); tag != nil {
			c.slotOf[next-1] = keyname.SlotOfPart(tag)
			tagged = append(tagged, heavy.Item{Weight: k.Memory, Start: uint32(brace + 1), End: uint32(brace + 1 + len(tag))})
			memory += k.Memory
		}
	}
	c.tags.count(b.names, tagged, memory)
	c.tagged = tagged
}

// addResidents adds the leading keys that a server would keep in one table to
// the restore total, and returns how many it took.
func (c *slotCollector) addResidents(keys []Key, slot int) (taken int) {
	if c.restore.BySlot() {
		keys = keys[:1]
	}
	var dropped, withTTL, withFieldTTLs, names int
	var allocated int64
	db, now := keys[0].DB, c.now
	for ; taken < len(keys) && keys[taken].DB == db; taken++ {
		k := &keys[taken]
		if k.ExpiredAt(now) {
			dropped++
			continue
		}
		withTTL += oneIf(k.HasExpiry)
		withFieldTTLs += oneIf(k.FieldTTLs)
		names += len(k.Name)
		allocated += k.Allocated
	}
	if taken > dropped {
		c.restore.AddMany(memory.Residents{
			DB: int(db), Slot: slot, Keys: taken - dropped, WithTTL: withTTL, WithFieldTTLs: withFieldTTLs, NameBytes: names, Allocated: allocated,
		})
	}
	return taken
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
