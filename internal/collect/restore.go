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

	sum            memory.Resident
	keys, expiring int64
	others         []memory.Resident
}

func (c *restoreCollector) Part() scan.Part {
	return &restorePart{now: c.now, bySlot: c.keyspace.BySlot()}
}

func (p *restorePart) Add(b *scan.Batch) {
	db := int(b.Keys[0].DB)
	p.sizer = b.Sizer
	p.sum, p.keys, p.expiring, p.others = memory.Resident{DB: db}, 0, 0, p.others[:0]
	slots, _ := b.Slots()
	for i := p.addPlain(b.Keys); i < len(b.Keys); i += 1 + p.addPlain(b.Keys[i+1:]) {
		if k := &b.Keys[i]; !k.ExpiredAt(p.now) {
			p.others = append(p.others, memory.Resident{})
			r := &p.others[len(p.others)-1]
			r.DB, r.Slot, r.NameLen, r.Allocated, r.Padding = db, int(slots[i]), len(k.Name), k.Allocated, int64(k.Padding)
			if r.HasTTL, r.FieldTTLs = k.HasExpiry, k.FieldTTLs; k.Extra != nil {
				r.Packing = &k.Extra.Packing
			}
		}
	}
}

// addPlain sums keys up to the first that has expired or must be listed, and returns how many.
func (p *restorePart) addPlain(keys []summary.Key) (done int) {
	if p.bySlot {
		return 0
	}
	var names, allocated, padding, expiring int64
	for nowMs := 1000 * int64(p.now); done < len(keys); done++ {
		k := &keys[done]
		expires := int64(arith.OneIf(k.HasExpiry))
		if k.Extra != nil || k.FieldTTLs || int64(arith.OneIf(k.ExpiresMs <= nowMs))&expires != 0 {
			break
		}
		names, allocated, padding, expiring = names+int64(len(k.Name)), allocated+k.Allocated, padding+int64(k.Padding), expiring+expires
	}
	p.sum.NameLen, p.sum.Allocated, p.sum.Padding = p.sum.NameLen+int(names), p.sum.Allocated+allocated, p.sum.Padding+padding
	p.keys, p.expiring = p.keys+int64(done), p.expiring+expiring
	return done
}

func (c *restoreCollector) Merge(part scan.Part) {
	p := part.(*restorePart)
	if p.keys > 0 {
		p.sum.HasTTL = p.expiring > 0
		c.keyspace.Add(&p.sum, 1) // one key carries the bytes of them all
		c.keyspace.Add(&memory.Resident{DB: p.sum.DB, HasTTL: true}, max(p.expiring-1, 0))
		c.keyspace.Add(&memory.Resident{DB: p.sum.DB}, p.keys-max(p.expiring, 1))
	}
	for i := range p.others {
		c.keyspace.Add(&p.others[i], 1)
	}
	c.keyspace.TakeShared(p.sizer)
}

func (c *restoreCollector) Finish(s *summary.Summary) { s.Restore = c.keyspace.Restore() }
