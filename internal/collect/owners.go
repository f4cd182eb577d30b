package collect

import (
	"math/bits"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// ownerTableRows leaves room for aggregate.ExactOwners owners with the longest of names.
const ownerTableRows = 32768

// ownerSums are an owner's figures, and all that decides its share of the restore.
type ownerSums [ownerFigures]int64

const (
	sumKeys = iota
	sumMemory
	sumWithoutTTL
	// Of the keys that a load keeps.
	sumLive
	sumAllocated
	sumRepacked      // what a load saves by packing tables under the default limits
	sumMaybeRepacked // and under higher ones
	sumModules       // allocated for module values
	ownerFigures
)

func (s *ownerSums) add(other *ownerSums) {
	for i := range s {
		s[i] += other[i]
	}
}

var defaultLimits = (*redisconf.Config)(nil).Limits()

func (s *ownerSums) addKey(k *summary.Key, now summary.Time) {
	s[sumKeys]++
	s[sumMemory] += k.Memory
	s[sumWithoutTTL] += int64(arith.OneIf(!k.HasExpiry))
	if k.ExpiredAt(now) {
		return
	}
	s[sumLive]++
	switch s[sumAllocated] += k.Allocated; {
	case k.Extra == nil:
	case k.Type == parser.TypeModule:
		s[sumModules] += k.Allocated
	case k.Extra.Packing.AllocatedSaving <= 0:
	case memory.Packs(&k.Extra.Packing, &defaultLimits):
		s[sumRepacked] += k.Extra.Packing.AllocatedSaving
	default:
		s[sumMaybeRepacked] += k.Extra.Packing.AllocatedSaving
	}
}

// ownerCounter sums keys by owner, and tells each family what it has of unowned keys.
type ownerCounter struct {
	assigner *owner.Assigner
	now      summary.Time

	fixed     []ownerSums      // of the owners that the rules spell out, unowned first
	numbers   map[uint64]int32 // their positions, by hash
	fromNames *heavy.Table[ownerSums]
	total     ownerSums
}

type ownerPart struct {
	assigner *owner.Assigner
	numbers  map[uint64]int32
	now      summary.Time

	names   [][]byte     // of one shape
	order   []int32      // the keys, shape by shape
	owners  owner.Owners // in that order
	ownerOf []int32      // in the order of the batch

	fixed   []ownerSums
	used    []int32         // the positions in fixed that have keys
	unowned []summary.Tally // for each shape

	// Of the owners that come from key names.
	groups heavy.Groups
	sums   []ownerSums // for each group
	total  ownerSums
}

// newOwnerCounter returns nil if the settings have no owners.
func newOwnerCounter(settings *summary.Settings, now summary.Time) *ownerCounter {
	if settings.Owners == nil {
		return nil
	}
	c := &ownerCounter{assigner: owner.NewAssigner(settings.Owners), now: now, numbers: map[uint64]int32{}, fromNames: heavy.New[ownerSums](ownerTableRows)}
	for i, name := range c.assigner.Fixed() {
		c.fixed, c.numbers[heavy.Hash([]byte(name))] = append(c.fixed, ownerSums{}), int32(i)
	}
	return c
}

func (c *ownerCounter) newPart() *ownerPart {
	return &ownerPart{assigner: c.assigner.Clone(), numbers: c.numbers, now: c.now, fixed: make([]ownerSums, len(c.fixed))}
}

func (p *ownerPart) add(b *scan.Batch, families *familyPart) {
	p.assign(b, families)
	p.groups.Find(p.owners.Names, p.owners.Items)
	p.used, p.sums, p.unowned = p.used[:0], lists.Resized(p.sums, len(p.groups.Items)), lists.Resized(p.unowned, len(families.sums))
	clear(p.sums)
	clear(p.unowned)
	for i, owner := range p.ownerOf {
		k := &b.Keys[i]
		if owner < 0 {
			p.sums[p.groups.Of[^owner]].addKey(k, p.now)
			continue
		}
		p.sumsOf(owner).addKey(k, p.now)
		unowned, isUnowned := &p.unowned[families.groups.Of[i]], int64(arith.OneIf(owner == 0))
		unowned.Keys += isUnowned
		unowned.Memory += isUnowned * k.Memory
	}
	p.total = ownerSums{}
	kept := 0
	for i, group := range p.groups.Items {
		if fixed, spelledOut := p.numbers[group.Hash]; spelledOut {
			p.sumsOf(fixed).add(&p.sums[i])
			continue
		}
		p.total.add(&p.sums[i])
		group.Weight = p.sums[i][sumMemory]
		p.groups.Items[kept], p.sums[kept] = group, p.sums[i]
		kept++
	}
	p.groups.Items = p.groups.Items[:kept]
}

// assign goes shape by shape, since the names of one start alike.
func (p *ownerPart) assign(b *scan.Batch, families *familyPart) {
	p.owners.Reset()
	p.order, p.ownerOf = p.order[:0], lists.Resized(p.ownerOf, len(b.Keys))
	for shape := range families.sums {
		sum := &families.sums[shape]
		p.names = p.names[:0]
		for i := sum.last; i >= 0; i = families.previous[i] {
			p.order, p.names = append(p.order, i), append(p.names, b.Names[b.Bounds[i]:b.Bounds[i+1]])
		}
		if families.shaper.HasJava() { // whose headers differ
			p.assigner.Assign(&p.owners, p.names, 0)
		} else {
			p.assigner.Assign(&p.owners, p.names, int(sum.fixed))
		}
	}
	for at, i := range p.order {
		p.ownerOf[i] = p.owners.Of[at]
	}
}

func (p *ownerPart) sumsOf(fixed int32) *ownerSums {
	if p.fixed[fixed][sumKeys] == 0 {
		p.used = append(p.used, fixed)
	}
	return &p.fixed[fixed]
}

func (c *ownerCounter) merge(p *ownerPart, places []familyPlace) {
	for i, unowned := range p.unowned {
		places[i].Stats.Unowned.Add(unowned)
	}
	for _, i := range p.used {
		c.total.add(&p.fixed[i])
		c.fixed[i].add(&p.fixed[i])
		p.fixed[i] = ownerSums{}
	}
	c.fromNames.AddAll(p.owners.Names, p.groups.Items, func(i int, row *ownerSums) { row.add(&p.sums[i]) })
	c.total.add(&p.total)
}

// finish needs the restore of the keys, without what [disownRest] gives away.
func (c *ownerCounter) finish(s *aggregate.Summary) {
	o, shares := &aggregate.Owners{Rows: []aggregate.OwnerRow{}, Bound: c.fromNames.Bound()}, restoreShares{restore: &s.Restore, total: c.total}
	for i, name := range c.assigner.Fixed()[1:] {
		o.Rows = append(o.Rows, aggregate.OwnerRow{Name: keyname.Bytes(name), OwnerSums: shares.next(&c.fixed[i+1])})
	}
	for name, row := range c.fromNames.All() {
		o.Rows = append(o.Rows, aggregate.OwnerRow{Name: keyname.Bytes(name), OwnerSums: shares.next(&row.Value), Missed: row.Missed, FromNames: true})
	}
	o.Unowned = shares.next(&c.fixed[0])
	var rest ownerSums
	for i := range rest {
		rest[i] = c.total[i] - shares.given[i]
	}
	o.Other = shares.next(&rest)
	o.Trim()
	s.Owners = o
}

// disownRest counts as unowned the part of a restore that no key accounts for: scripts and search indexes.
func disownRest(s *aggregate.Summary) {
	if o := s.Owners; o != nil {
		o.Unowned.RestoreBytes = s.Restore.Bytes - o.Other.RestoreBytes
		for i := range o.Rows {
			o.Unowned.RestoreBytes -= o.Rows[i].RestoreBytes
		}
	}
}

// restoreShares gives each owner what its keys allocate, and splits the rest of
// a restore in proportion. It rounds running sums, so that no byte is lost.
type restoreShares struct {
	restore      *summary.Restore
	total, given ownerSums
	bytes        int64 // given so far
}

func (r *restoreShares) next(sums *ownerSums) summary.OwnerSums {
	r.given.add(sums)
	given, total, parts := &r.given, &r.total, &r.restore.Parts
	share := func(bytes int64, figure int) int64 { return scaled(bytes, given[figure], total[figure]) }
	repacked := min(r.restore.Repacked, total[sumRepacked])
	tables := r.restore.Bytes + r.restore.Repacked - total[sumAllocated] - parts.ExpiryTables - parts.Shared
	before := r.bytes
	r.bytes = given[sumAllocated] - share(repacked, sumRepacked) - share(r.restore.Repacked-repacked, sumMaybeRepacked) +
		share(tables, sumLive) + share(parts.Shared, sumModules) +
		scaled(parts.ExpiryTables, given[sumLive]-given[sumWithoutTTL], total[sumLive]-total[sumWithoutTTL])
	return summary.OwnerSums{Tally: summary.Tally{Keys: sums[sumKeys], Memory: sums[sumMemory]}, WithoutTTL: sums[sumWithoutTTL], RestoreBytes: r.bytes - before}
}

// scaled returns n*part/whole without overflowing, for a part that is within the whole.
func scaled(n, part, whole int64) int64 {
	if whole == 0 {
		return 0
	} else if n < 0 {
		return -scaled(-n, part, whole)
	}
	high, low := bits.Mul64(uint64(n), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int64(quotient)
}
