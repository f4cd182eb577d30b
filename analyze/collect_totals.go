package analyze

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/parser"
)

// maxModuleTypes is how many module types get rows of their own. The rest share "module".
const maxModuleTypes = 64

// totalsCollector keeps all that is exact in fixed space: sums, histograms and top lists.
type totalsCollector struct {
	now    Time
	keep   int
	totals Totals

	types     [parser.TypeCount]typeCounts
	modules   map[string]*typeCounts
	databases map[int32]*DatabaseRow

	hottest, costliest, coldest topList

	sizes, lengths powerCounts
	ttls, idle     spanCounts
	freq           [256]Tally
}

type typeCounts struct {
	top, longest topList
	encodings    [memory.EncodingCount]Sums
}

func newTotalsCollector(keep int, now Time) *totalsCollector {
	c := &totalsCollector{now: now, keep: keep, modules: map[string]*typeCounts{}, databases: map[int32]*DatabaseRow{}}
	for i := range c.types {
		c.types[i] = c.newTypeCounts()
	}
	c.hottest, c.costliest, c.coldest = topList{limit: keep, floor: hurdle{score: 1}}, topList{limit: keep, floor: hurdle{score: 1}}, topList{limit: keep}
	return c
}

func (c *totalsCollector) newTypeCounts() typeCounts {
	return typeCounts{top: topList{limit: c.keep}, longest: topList{limit: c.keep}}
}

func (c *totalsCollector) add(b *batch) {
	for keys := b.keys; len(keys) > 0; {
		keys = keys[c.addDatabase(keys):]
	}
}

// addDatabase adds the leading keys that share a database, and returns how many.
func (c *totalsCollector) addDatabase(keys []Key) (added int) {
	var sum Totals
	db := keys[0].DB
	var expiring [batchKeys]uint16
	withTTL := 0
	for ; added < len(keys) && keys[added].DB == db; added++ {
		k := &keys[added]
		sum.Memory += k.Memory
		sum.Allocated += k.Allocated
		sum.Disk += k.Disk
		c.addKey(k)
		// Whether a key expires is too random to branch on, so those that do are gathered for later.
		expiring[withTTL%batchKeys] = uint16(added)
		withTTL += oneIf(k.HasExpiry)
	}
	sum.Keys, sum.WithoutTTL, sum.WithoutTTLMemory = int64(added), int64(added-withTTL), sum.Memory
	for _, i := range expiring[:withTTL] {
		k := &keys[i]
		sum.WithoutTTLMemory -= k.Memory
		if k.ExpiredAt(c.now) {
			sum.Expired++
			sum.ExpiredMemory += k.Memory
		} else if c.now != 0 {
			c.ttls.count(k.ExpiresMs/1000-int64(c.now), k)
		}
	}
	c.totals.add(&sum)
	row := c.databases[db]
	if row == nil {
		row = &DatabaseRow{DB: int(db)}
		c.databases[db] = row
	}
	row.add(&DatabaseRow{Tally: Tally{sum.Keys, sum.Memory}, WithoutTTL: sum.WithoutTTL})
	return added
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (c *totalsCollector) addKey(k *Key) {
	counts := &c.types[k.Type]
	if k.Type == parser.TypeModule {
		counts = c.countsOfModule(k.TypeName())
	}
	sums := &counts.encodings[k.Encoding]
	sums.count(k)
	sums.Elements += max(k.Elements, 0)
	if k.Rough {
		sums.Rough++
		c.totals.Rough++
		c.totals.RoughMemory += k.Memory
	}
	name := leadOf(k.Name)
	if !counts.top.floor.stops(k.Memory, name) {
		counts.top.offer(k.Memory, k)
	}
	if !counts.longest.floor.stops(k.Elements, name) {
		counts.longest.offer(k.Elements, k)
	}
	c.sizes.count(k.Memory, k)
	if k.Type != parser.TypeString && k.Elements != Absent {
		c.lengths.count(k.Elements, k)
	}
	if k.Freq != Absent {
		c.freq[uint8(k.Freq)].count(k)
		c.hottest.offer(byFreq(k), k)
		c.costliest.offer(byTraffic(k), k)
	}
	if k.Idle != Absent {
		c.idle.count(byIdle(k), k)
		c.coldest.offer(byIdle(k), k)
	}
}

func (c *totalsCollector) countsOfModule(name string) *typeCounts {
	counts := c.modules[name]
	if counts == nil {
		if len(c.modules) == maxModuleTypes {
			return &c.types[parser.TypeModule]
		}
		counts = new(c.newTypeCounts())
		c.modules[name] = counts
	}
	return counts
}

func (c *totalsCollector) finish(s *Summary) {
	s.Totals, s.Top, s.Longest = c.totals, map[string][]Key{}, map[string][]Key{}
	for typ := range c.types {
		c.types[typ].finish(s, parser.Type(typ).String())
	}
	for name, counts := range c.modules {
		counts.finish(s, name)
	}
	for _, row := range c.databases {
		s.Databases = append(s.Databases, *row)
	}
	s.Encodings, s.Databases = mergeEncodings(s.Encodings, nil), mergeDatabases(s.Databases, nil)
	s.Hottest, s.Costliest, s.Coldest = c.hottest.sorted(byFreq), c.costliest.sorted(byTraffic), c.coldest.sorted(byIdle)
	s.Distributions = Distributions{
		Memory: c.sizes.histogram(), Elements: c.lengths.histogram(), TTL: c.ttls.histogram(), Idle: c.idle.histogram(),
		Freq: histogramOf(c.freq[:], func(counter int) int64 { return int64(counter) }),
	}
}

func (t *typeCounts) finish(s *Summary, name string) {
	for encoding, sums := range t.encodings {
		if sums.Keys > 0 {
			s.Encodings = append(s.Encodings, EncodingRow{name, memory.Encoding(encoding), sums})
		}
	}
	if len(t.top.heap) > 0 {
		s.Top[name] = t.top.sorted(byMemory)
	}
	if len(t.longest.heap) > 0 {
		s.Longest[name] = t.longest.sorted(byElements)
	}
}
