package collect

import (
	"bytes"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
)

// ExactTags is how many distinct hash tags are counted exactly.
const ExactTags = 16384

// SlotCollector keeps all that needs a key's slot.
type SlotCollector struct {
	now      summary.Time
	slots    [scan.MostWorkers]*[keyname.Slots]summary.Tally // apart, so that each stays with its core
	tags     nameCounter
	sampler  nameSampler
	restore  *memory.Keyspace
	resident memory.Resident
}

func NewSlotCollector(model *memory.Model, now summary.Time) *SlotCollector {
	return &SlotCollector{now: now, tags: newNameCounter(ExactTags), sampler: newNameSampler(), restore: model.NewKeyspace()}
}

func (c *SlotCollector) Add(b *scan.Batch) {
	slots := b.Room.Picked[:b.Count]
	keyname.SlotsOfParts(slots, b.Names, b.Bounds[:b.Count+1])
	c.addTags(b, slots)
	if c.slots[b.Worker] == nil {
		c.slots[b.Worker] = new([keyname.Slots]summary.Tally)
	}
	tallies, rows := c.slots[b.Worker], b.Rows[:len(slots)]
	for i, slot := range slots {
		if tallies[slot%keyname.Slots].AddKey(rows[i].Memory); c.sampler.mayTake(slot) {
			c.sampler.offer(slot, b.Key(uint16(i)))
		}
	}
	if !c.restore.BySlot() {
		for i := range b.AllKinds() {
			c.addResidents(&b.Kinds[i].Key, b.Kinds[i].Keys-b.Kinds[i].Expired, 0)
		}
		return
	}
	for i, slot := range slots {
		if k := b.KindOf(&rows[i]); k.Expired == 0 || !b.Key(uint16(i)).ExpiredAt(c.now) {
			c.addResidents(&k.Key, 1, slot)
		}
	}
}

// addTags counts the keys that have a hash tag, and corrects their slots.
func (c *SlotCollector) addTags(b *scan.Batch, slots []uint16) {
	var memory int64
	tagged, next, end := b.Room.Items[:0], 0, 0
	for {
		brace := bytes.IndexByte(b.Names[end:], '{')
		if brace < 0 {
			break
		}
		for brace += end; end <= brace; next++ {
			end = int(b.Bounds[next+1])
		}
		if tag, weight := keyname.Tag(b.Name(uint16(next-1))), b.Rows[next-1].Memory; tag != nil {
			slots[next-1] = keyname.SlotOfPart(tag)
			tagged = append(tagged, heavy.Item{Weight: weight, Start: uint32(brace + 1), End: uint32(brace + 1 + len(tag))})
			memory += weight
		}
	}
	c.tags.count(b.Names, tagged, tagged, memory)
}

// addResidents adds so many keys like k to the restore total.
func (c *SlotCollector) addResidents(k *summary.Key, count int64, slot uint16) {
	if count > 0 {
		r := &c.resident // a literal would be built and then copied, which stalls
		r.DB, r.Slot, r.NameLen, r.Allocated, r.HasTTL, r.FieldTTLs = int(k.DB), int(slot), len(k.Name), k.Allocated, k.HasExpiry, k.FieldTTLs
		if r.Padding, r.Packing = int64(k.Padding), nil; k.Extra != nil {
			r.Packing = &k.Extra.Packing
		}
		c.restore.Add(r, count)
	}
}

func (c *SlotCollector) Finish(s *summary.Summary) {
	const behindSkew = 3
	s.Slots, s.Tags, s.Restore = summary.Slots{}, c.tags.ranked(), c.restore.Restore()
	for slot := range keyname.Slots {
		var tally summary.Tally
		for _, tallies := range c.slots {
			if tallies != nil {
				tally.Add(tallies[slot])
			}
		}
		if tally.Keys > 0 {
			s.Slots = append(s.Slots, summary.SlotRow{Slot: slot, Tally: tally})
		}
	}
	source := &s.Sources[0]
	source.Sample, source.TopSlots, source.TopTags = c.sampler.sample, s.Slots.Largest(behindSkew), s.Tags.Trimmed(behindSkew).Rows
}
