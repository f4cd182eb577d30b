package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// totalsCollector keeps the sums and histograms.
type totalsCollector struct {
	counts
	now       summary.Time
	modules   moduleTable[[summary.EncodingCount]summary.Sums]
	databases map[int]*summary.DatabaseRow
}

type counts struct {
	totals    summary.Totals
	encodings [parser.TypeCount][summary.EncodingCount]summary.Sums

	sizes, lengths powerCounts
	ttls           spanCounts
}

type totalsPart struct {
	counts
	now     summary.Time
	db      int
	modules []*summary.Key

	unusual [scan.BatchKeys]uint16
}

func (c *totalsCollector) Part() scan.Part { return &totalsPart{now: c.now} }

func (p *totalsPart) Add(b *scan.Batch) {
	p.counts, p.db, p.modules = counts{}, int(b.Keys[0].DB), p.modules[:0]
	keys, t := b.Keys, &p.totals
	expiring := b.Expiring()
	for _, i := range p.addAll(keys) {
		p.addUnusual(&keys[i])
	}
	t.Keys, t.WithoutTTL, t.WithoutTTLMemory = int64(len(keys)), int64(len(keys)-len(expiring)), t.Memory
	for _, i := range expiring {
		k := &keys[i]
		if t.WithoutTTLMemory -= k.Memory; p.now == 0 {
			continue
		}
		if k.ExpiresMs <= 1000*int64(p.now) {
			t.Expired, t.ExpiredMemory = t.Expired+1, t.ExpiredMemory+k.Memory
		} else {
			p.ttls.count(k.ExpiresMs/1000-int64(p.now), k.Memory)
		}
	}
}

// addAll adds what every key has, and lists the keys that have more: they are too mixed up with the others to branch on.
func (p *totalsPart) addAll(keys []summary.Key) (unusual []uint16) {
	var bytes, allocated, disk int64
	var unusualCount uint
	for i := range keys {
		k := &keys[i]
		bytes, allocated, disk = bytes+k.Memory, allocated+k.Allocated, disk+k.Disk
		addKey(&p.encodings[uint(k.Type)%uint(parser.TypeCount)][k.Encoding], k)
		p.sizes.count(k.Memory, k.Memory)
		p.unusual[unusualCount%scan.BatchKeys] = uint16(i)
		unusualCount += uint(arith.OneIf(int32(k.Type)|int32(arith.OneIf(k.Rough)) != 0))
	}
	p.totals.Memory, p.totals.Allocated, p.totals.Disk = bytes, allocated, disk
	return p.unusual[:unusualCount]
}

func addKey(sums *summary.Sums, k *summary.Key) {
	sums.AddKey(k.Memory)
	sums.Elements += max(k.Elements, 0)
}

// addUnusual adds the rest of a key that is no string, or is rough.
func (p *totalsPart) addUnusual(k *summary.Key) {
	if k.Rough {
		p.encodings[k.Type][k.Encoding].Rough++
		p.totals.Rough, p.totals.RoughMemory = p.totals.Rough+1, p.totals.RoughMemory+k.Memory
	}
	if k.Type == parser.TypeModule {
		p.modules = append(p.modules, k)
	}
	if k.Type != parser.TypeString && k.Elements != summary.Absent {
		p.lengths.count(k.Elements, k.Memory)
	}
}

func (c *totalsCollector) Merge(part scan.Part) {
	p := part.(*totalsPart)
	c.totals.Add(&p.totals)
	for typ := range parser.TypeModule {
		for encoding := range p.encodings[typ] {
			c.encodings[typ][encoding].AddSums(&p.encodings[typ][encoding])
		}
	}
	for _, k := range p.modules {
		sums := &c.modules.row(k.TypeName(), func() (empty [summary.EncodingCount]summary.Sums) { return empty })[k.Encoding]
		addKey(sums, k)
		sums.Rough += int64(arith.OneIf(k.Rough))
	}
	addBuckets(c.sizes[:], p.sizes[:])
	addBuckets(c.lengths[:], p.lengths[:])
	addBuckets(c.ttls[:], p.ttls[:])
	if c.databases[p.db] == nil {
		c.databases[p.db] = &summary.DatabaseRow{DB: p.db}
	}
	db := c.databases[p.db]
	db.Add(summary.Tally{Keys: p.totals.Keys, Memory: p.totals.Memory})
	db.WithoutTTL += p.totals.WithoutTTL
}

func (c *totalsCollector) Finish(s *aggregate.Summary) {
	finish := func(name string, encodings *[summary.EncodingCount]summary.Sums) {
		for encoding, sums := range encodings {
			if sums.Keys > 0 {
				s.Encodings = append(s.Encodings, summary.EncodingRow{Type: name, Encoding: summary.Encoding(encoding), Sums: sums})
			}
		}
	}
	for typ := range c.encodings {
		finish(parser.Type(typ).String(), &c.encodings[typ])
	}
	for name, encodings := range c.modules {
		finish(name, encodings)
	}
	for _, row := range c.databases {
		s.Databases = append(s.Databases, *row)
	}
	s.Totals, s.Encodings, s.Databases = c.totals, aggregate.MergeEncodings(s.Encodings, nil), aggregate.MergeDatabases(s.Databases, nil)
	d := &s.Distributions
	d.Memory, d.Elements, d.TTL = c.sizes.histogram(), c.lengths.histogram(), c.ttls.histogram()
}

// A moduleTable has a row for each of the first module types in a dump. The rest share one.
type moduleTable[Row any] map[string]*Row

func (t *moduleTable[Row]) row(name string, empty func() Row) *Row {
	const maxTypes = 64
	if *t == nil {
		*t = moduleTable[Row]{}
	}
	if len(*t) >= maxTypes && (*t)[name] == nil {
		name = parser.TypeModule.String()
	}
	if (*t)[name] == nil {
		(*t)[name] = new(empty())
	}
	return (*t)[name]
}
