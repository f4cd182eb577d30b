package collect

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/scan"
)

// restoreCollector adds up what a server would hold after loading the dump.
type restoreCollector struct {
	keyspace *memory.Keyspace
	now      summary.Time
}

// A restorePart sums the keys of a batch, and lists those that the keyspace has to see one by one.
type restorePart struct {
	now    summary.Time
	bySlot bool
	sizer  *memory.Sizer

	sums   [2]memory.Resident // of the keys without and with a deadline
	counts [2]int64
	others []memory.Resident
}

func (c *restoreCollector) Part() scan.Part {
	return &restorePart{now: c.now, bySlot: c.keyspace.BySlot()}
}

func (p *restorePart) Add(b *scan.Batch) {
	db := int(b.Keys[0].DB)
	p.sizer = b.Sizer
	p.sums, p.counts, p.others = [2]memory.Resident{{DB: db}, {DB: db, HasTTL: true}}, [2]int64{}, p.others[:0]
	slots, _ := b.Slots()
	for i := range b.Keys {
		switch k := &b.Keys[i]; {
		case k.ExpiredAt(p.now):
		case p.bySlot || k.Extra != nil || k.FieldTTLs:
			p.others = append(p.others, memory.Resident{})
			r := &p.others[len(p.others)-1]
			r.DB, r.Slot, r.NameLen, r.Allocated, r.Padding = db, int(slots[i]), len(k.Name), k.Allocated, int64(k.Padding)
			if r.HasTTL, r.FieldTTLs = k.HasExpiry, k.FieldTTLs; k.Extra != nil {
				r.Packing = &k.Extra.Packing
			}
		default:
			expires := arith.OneIf(k.HasExpiry) & 1
			sum := &p.sums[expires]
			sum.NameLen, sum.Allocated, sum.Padding = sum.NameLen+len(k.Name), sum.Allocated+k.Allocated, sum.Padding+int64(k.Padding)
			p.counts[expires]++
		}
	}
}

func (c *restoreCollector) Merge(part scan.Part) {
	p := part.(*restorePart)
	for i, sum := range p.sums {
		if p.counts[i] > 0 { // one key carries the bytes of them all
			c.keyspace.Add(&sum, 1)
			c.keyspace.Add(&memory.Resident{DB: sum.DB, HasTTL: sum.HasTTL}, p.counts[i]-1)
		}
	}
	for i := range p.others {
		c.keyspace.Add(&p.others[i], 1)
	}
	c.keyspace.TakeShared(p.sizer)
}

func (c *restoreCollector) Finish(s *summary.Summary) { s.Restore = c.keyspace.Restore() }
