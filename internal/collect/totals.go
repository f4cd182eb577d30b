package collect

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// maxModuleTypes is how many module types get rows of their own. The rest share "module".
const maxModuleTypes = 64

// totalsCollector keeps all that is exact in fixed space: sums, histograms and top lists.
type totalsCollector struct {
	now    summary.Time
	keep   int
	totals summary.Totals

	types     [parser.TypeCount]typeCounts
	modules   map[string]*typeCounts
	databases map[int32]*summary.DatabaseRow
	database  *summary.DatabaseRow // the latest

	hottest, costliest, coldest TopList

	sizes, lengths powerCounts
	ttls, idle     spanCounts
	freq           [256]summary.Tally
}

type typeCounts struct {
	top, longest TopList
	encodings    [memory.EncodingCount]summary.Sums
}

func newTotalsCollector(keep int, now summary.Time) *totalsCollector {
	c := &totalsCollector{now: now, keep: keep, modules: map[string]*typeCounts{}, databases: map[int32]*summary.DatabaseRow{}}
	for i := range c.types {
		c.types[i] = c.newTypeCounts()
	}
	c.hottest, c.costliest, c.coldest = NewTopList(keep, 1), NewTopList(keep, 1), NewTopList(keep, 0)
	return c
}

func (c *totalsCollector) newTypeCounts() typeCounts {
	return typeCounts{top: NewTopList(c.keep, 0), longest: NewTopList(c.keep, 0)}
}

func (c *totalsCollector) Add(b *scan.Batch) {
	for i := range b.AllKinds() {
		c.addKind(&b.Kinds[i])
	}
	for _, i := range b.Pick(c.mayBeListed) {
		r := &b.Rows[i%scan.BatchKeys]
		k := &b.KindOf(r).Key
		counts := c.countsOf(k)
		if !counts.top.floor.Stops(k.Memory, r.Lead) {
			counts.top.Offer(k.Memory, b.Key(i))
		}
		if !counts.longest.floor.Stops(k.Elements, r.Lead) {
			counts.longest.Offer(k.Elements, b.Key(i))
		}
	}
	if now := int64(c.now); now != 0 {
		for _, i := range b.Live {
			r := &b.Rows[i%scan.BatchKeys]
			c.ttls.count(r.ExpiresMs/1000-now, r.Memory)
		}
	}
	if b.HasUse {
		c.addUse(b)
	}
}

func (c *totalsCollector) addKind(k *scan.Kind) {
	keys, t := summary.Tally{Keys: k.Keys, Memory: k.Keys * k.Memory}, &c.totals
	lasting := k.Keys * int64(arith.OneIf(!k.HasExpiry))
	t.Keys, t.Memory, t.Allocated, t.Disk = t.Keys+keys.Keys, t.Memory+keys.Memory, t.Allocated+k.Keys*k.Allocated, t.Disk+k.Keys*k.Disk
	t.WithoutTTL, t.WithoutTTLMemory = t.WithoutTTL+lasting, t.WithoutTTLMemory+lasting*k.Memory
	t.Expired, t.ExpiredMemory = t.Expired+k.Expired, t.ExpiredMemory+k.Expired*k.Memory

	if c.database == nil || c.database.DB != int(k.DB) {
		if c.database = c.databases[k.DB]; c.database == nil {
			c.database = &summary.DatabaseRow{DB: int(k.DB)}
			c.databases[k.DB] = c.database
		}
	}
	c.database.Add(keys)
	c.database.WithoutTTL += lasting

	sums := &c.countsOf(&k.Key).encodings[k.Encoding]
	sums.Add(keys)
	sums.Elements += k.Keys * max(k.Elements, 0)
	if k.Rough {
		sums.Rough += keys.Keys
		t.Rough, t.RoughMemory = t.Rough+keys.Keys, t.RoughMemory+keys.Memory
	}
	c.sizes.add(k.Memory, keys)
	if k.Type != parser.TypeString && k.Elements != summary.Absent {
		c.lengths.add(k.Elements, keys)
	}
}

func (c *totalsCollector) mayBeListed(k *summary.Key) bool {
	counts := c.countsOf(k)
	return k.Memory >= counts.top.floor.Score || k.Elements >= counts.longest.floor.Score
}

func (c *totalsCollector) addUse(b *scan.Batch) {
	for i := range uint16(b.Count) {
		r := &b.Rows[i%scan.BatchKeys]
		if freq := uint8(r.Freq); r.Freq != summary.Absent {
			c.freq[freq].AddKey(r.Memory)
			if !c.hottest.floor.Stops(int64(freq), r.Lead) {
				c.hottest.Offer(int64(freq), b.Key(i))
			}
			if traffic := arith.Product(r.Memory, int64(b.HitsOf(r))); !c.costliest.floor.Stops(traffic, r.Lead) {
				c.costliest.Offer(traffic, b.Key(i))
			}
		}
		if idle := int64(r.Idle); idle != summary.Absent {
			c.idle.count(idle, r.Memory)
			if !c.coldest.floor.Stops(idle, r.Lead) {
				c.coldest.Offer(idle, b.Key(i))
			}
		}
	}
}

func (c *totalsCollector) countsOf(k *summary.Key) *typeCounts {
	if k.Type == parser.TypeModule {
		return c.countsOfModule(k)
	}
	return &c.types[k.Type]
}

func (c *totalsCollector) countsOfModule(k *summary.Key) *typeCounts {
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

func (c *totalsCollector) Finish(s *summary.Summary) {
	s.Totals, s.Top, s.Longest = c.totals, map[string][]summary.Key{}, map[string][]summary.Key{}
	for typ := range c.types {
		c.types[typ].finish(s, parser.Type(typ).String())
	}
	for name, counts := range c.modules {
		counts.finish(s, name)
	}
	for _, row := range c.databases {
		s.Databases = append(s.Databases, *row)
	}
	s.Encodings, s.Databases = summary.MergeEncodings(s.Encodings, nil), summary.MergeDatabases(s.Databases, nil)
	s.Hottest, s.Costliest, s.Coldest = c.hottest.Sorted(summary.ByFreq), c.costliest.Sorted(summary.ByTraffic), c.coldest.Sorted(summary.ByIdle)
	s.Distributions = summary.Distributions{
		Memory: c.sizes.histogram(), Elements: c.lengths.histogram(), TTL: c.ttls.histogram(), Idle: c.idle.histogram(),
		Freq: histogramOf(c.freq[:], func(counter int) int64 { return int64(counter) }),
	}
}

func (t *typeCounts) finish(s *summary.Summary, name string) {
	for encoding, sums := range t.encodings {
		if sums.Keys > 0 {
			s.Encodings = append(s.Encodings, summary.EncodingRow{Type: name, Encoding: memory.Encoding(encoding), Sums: sums})
		}
	}
	if len(t.top.heap) > 0 {
		s.Top[name] = t.top.Sorted(summary.ByMemory)
	}
	if len(t.longest.heap) > 0 {
		s.Longest[name] = t.longest.Sorted(summary.ByElements)
	}
}
