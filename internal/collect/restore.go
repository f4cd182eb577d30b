package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
)

// restoreCollector adds up what a server would hold after loading the dump.
type restoreCollector struct {
	keyspace *memory.Keyspace
	now      summary.Time
}

// A restorePart sums a batch in as few groups as the keyspace can take.
type restorePart struct {
	now    summary.Time
	bySlot bool
	sizer  *memory.Sizer
	groups []residents
	keys   []summary.Key
	slots  []uint16
}

// residents are keys that differ only in their bytes, which are summed, and in having a deadline.
type residents struct {
	sum            memory.Resident
	keys, expiring int64
}

func (c *restoreCollector) Part() scan.Part {
	return &restorePart{now: c.now, bySlot: c.keyspace.BySlot()}
}

func (p *restorePart) Add(b *scan.Batch) {
	p.sizer, p.groups = b.Sizer, p.groups[:0]
	slots, _ := b.Slots()
	p.keys, p.slots = b.Keys, slots
	for start, end := 0, len(slots); start < len(slots); start = end {
		if p.bySlot { // a cluster node saves one slot after another
			for end = start + 1; end < len(slots) && slots[end] == slots[start]; {
				end++
			}
		}
		p.addSlot(b.Keys[start:end], int(slots[start]))
	}
}

func (p *restorePart) addSlot(keys []summary.Key, slot int) {
	plain := residents{sum: memory.Resident{DB: int(keys[0].DB), Slot: slot}}
	for i := plain.add(keys, p.now); i < len(keys); i += 1 + plain.add(keys[i+1:], p.now) {
		if k := &keys[i]; !k.ExpiredAt(p.now) {
			alone := residents{keys: 1, expiring: int64(arith.OneIf(k.HasExpiry)), sum: memory.Resident{
				DB: int(k.DB), Slot: slot, NameLen: len(k.Name), Allocated: k.Allocated, Padding: int64(k.Padding), FieldTTLs: k.FieldTTLs,
			}}
			if k.Extra != nil {
				alone.sum.Packing = &k.Extra.Packing
			}
			p.groups = append(p.groups, alone)
		}
	}
	if plain.keys > 0 {
		p.groups = append(p.groups, plain)
	}
}

// add adds keys up to the first that has expired or differs in more, and returns how many.
func (r *residents) add(keys []summary.Key, now summary.Time) (done int) {
	var names, allocated, padding, expiring int64
	for nowMs := 1000 * int64(now); done < len(keys); done++ {
		k := &keys[done]
		expires := int64(arith.OneIf(k.HasExpiry))
		if k.Extra != nil || k.FieldTTLs || int64(arith.OneIf(k.ExpiresMs <= nowMs))&expires != 0 {
			break
		}
		names, allocated, padding, expiring = names+int64(len(k.Name)), allocated+k.Allocated, padding+int64(k.Padding), expiring+expires
	}
	r.sum.NameLen, r.sum.Allocated, r.sum.Padding = r.sum.NameLen+int(names), r.sum.Allocated+allocated, r.sum.Padding+padding
	r.keys, r.expiring = r.keys+int64(done), r.expiring+expiring
	return done
}

func (c *restoreCollector) Merge(part scan.Part) {
	p := part.(*restorePart)
	for i := range p.groups {
		g := &p.groups[i]
		g.sum.HasTTL = g.expiring > 0
		if c.keyspace.Add(&g.sum, 1); g.keys > 1 { // one key carries the bytes of them all
			c.keyspace.Add(&memory.Resident{DB: g.sum.DB, Slot: g.sum.Slot, HasTTL: true}, max(g.expiring-1, 0))
			c.keyspace.Add(&memory.Resident{DB: g.sum.DB, Slot: g.sum.Slot}, g.keys-max(g.expiring, 1))
		}
	}
	c.keyspace.TakeShared(p.sizer)
	addNames(c.keyspace, p.keys, p.slots, c.now)
}

func addNames(keyspace *memory.Keyspace, keys []summary.Key, slots []uint16, now summary.Time) {
	for i := 0; keyspace.WantsNames() && i < len(keys); i++ {
		if !keys[i].ExpiredAt(now) {
			keyspace.AddName(slots[i], keys[i].Name)
		}
	}
}

func (c *restoreCollector) Finish(s *aggregate.Summary) { s.Restore = c.keyspace.Restore() }
