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
	database  *DatabaseRow // the latest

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
	c.hottest, c.costliest, c.coldest = newTopList(keep, 1), newTopList(keep, 1), newTopList(keep, 0)
	return c
}

func (c *totalsCollector) newTypeCounts() typeCounts {
	return typeCounts{top: newTopList(c.keep, 0), longest: newTopList(c.keep, 0)}
}

func (c *totalsCollector) add(b *batch) {
	for i := range b.allKinds() {
		c.addKind(&b.kinds[i])
	}
	for _, i := range b.pick(c.mayBeListed) {
		r := &b.rows[i%batchKeys]
		k := &b.kindOf(r).Key
		counts := c.countsOf(k)
		if !counts.top.floor.stops(k.Memory, r.lead) {
			counts.top.offer(k.Memory, b.key(i))
		}
		if !counts.longest.floor.stops(k.Elements, r.lead) {
			counts.longest.offer(k.Elements, b.key(i))
		}
	}
	if now := int64(c.now); now != 0 {
		for _, i := range b.live {
			r := &b.rows[i%batchKeys]
			c.ttls.count(r.expiresMs/1000-now, r.memory)
		}
	}
	if b.hasUse {
		c.addUse(b)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (c *totalsCollector) addKind(k *kind) {
	keys, t := Tally{k.keys, k.keys * k.Memory}, &c.totals
	lasting := k.keys * int64(oneIf(!k.HasExpiry))
	t.Keys, t.Memory, t.Allocated, t.Disk = t.Keys+keys.Keys, t.Memory+keys.Memory, t.Allocated+k.keys*k.Allocated, t.Disk+k.keys*k.Disk
	t.WithoutTTL, t.WithoutTTLMemory = t.WithoutTTL+lasting, t.WithoutTTLMemory+lasting*k.Memory
	t.Expired, t.ExpiredMemory = t.Expired+k.expired, t.ExpiredMemory+k.expired*k.Memory

	if c.database == nil || c.database.DB != int(k.DB) {
		if c.database = c.databases[k.DB]; c.database == nil {
			c.database = &DatabaseRow{DB: int(k.DB)}
			c.databases[k.DB] = c.database
		}
	}
	c.database.Add(keys)
	c.database.WithoutTTL += lasting

	sums := &c.countsOf(&k.Key).encodings[k.Encoding]
	sums.Add(keys)
	sums.Elements += k.keys * max(k.Elements, 0)
	if k.Rough {
		sums.Rough += keys.Keys
		t.Rough, t.RoughMemory = t.Rough+keys.Keys, t.RoughMemory+keys.Memory
	}
	c.sizes.add(k.Memory, keys)
	if k.Type != parser.TypeString && k.Elements != Absent {
		c.lengths.add(k.Elements, keys)
	}
}

func (c *totalsCollector) mayBeListed(k *Key) bool {
	counts := c.countsOf(k)
	return k.Memory >= counts.top.floor.score || k.Elements >= counts.longest.floor.score
}

func (c *totalsCollector) addUse(b *batch) {
	for i := range uint16(b.count) {
		r := &b.rows[i%batchKeys]
		if freq := uint8(r.freq); r.freq != Absent {
			c.freq[freq].count(r.memory)
			if !c.hottest.floor.stops(int64(freq), r.lead) {
				c.hottest.offer(int64(freq), b.key(i))
			}
			if traffic := product(r.memory, int64(b.hitsOf(r))); !c.costliest.floor.stops(traffic, r.lead) {
				c.costliest.offer(traffic, b.key(i))
			}
		}
		if idle := int64(r.idle); idle != Absent {
			c.idle.count(idle, r.memory)
			if !c.coldest.floor.stops(idle, r.lead) {
				c.coldest.offer(idle, b.key(i))
			}
		}
	}
}

func (c *totalsCollector) countsOf(k *Key) *typeCounts {
	if k.Type == parser.TypeModule {
		return c.countsOfModule(k)
	}
	return &c.types[k.Type]
}

func (c *totalsCollector) countsOfModule(k *Key) *typeCounts {
	name := k.TypeName()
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
