package collect

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// totalsCollector keeps the sums and histograms.
type totalsCollector struct {
	counts
	now       summary.Time
	modules   moduleTable[[memory.EncodingCount]summary.Sums]
	databases map[int]*summary.DatabaseRow
}

type counts struct {
	totals    summary.Totals
	encodings [parser.TypeCount][memory.EncodingCount]summary.Sums

	sizes, lengths powerCounts
	ttls, idle     spanCounts
	freq           [256]summary.Tally
}

type totalsPart struct {
	counts
	now     summary.Time
	db      int
	modules []*summary.Key
}

func (c *totalsCollector) Part() scan.Part { return &totalsPart{now: c.now} }

func (p *totalsPart) Add(b *scan.Batch) {
	p.counts, p.db, p.modules = counts{}, int(b.Keys[0].DB), p.modules[:0]
	var bytes, allocated, disk, expiringBytes int64
	expiring, count := make([]uint16, scan.BatchKeys), 0 // gathered, since they are too mixed up with the others to branch on
	for i := range b.Keys {
		k := &b.Keys[i]
		bytes, allocated, disk = bytes+k.Memory, allocated+k.Allocated, disk+k.Disk
		expiring[count%scan.BatchKeys] = uint16(i)
		count += arith.OneIf(k.HasExpiry)
		addKey(&p.encodings[int(k.Type)%parser.TypeCount][k.Encoding], k)
		p.sizes.count(k.Memory, k.Memory)
		if k.Type != parser.TypeString || k.Idle&int32(k.Freq) != summary.Absent {
			p.addRest(k)
		}
	}
	t := &p.totals
	for _, i := range expiring[:count] {
		k := &b.Keys[i]
		if expiringBytes += k.Memory; k.ExpiredAt(p.now) {
			t.Expired, t.ExpiredMemory = t.Expired+1, t.ExpiredMemory+k.Memory
		} else if p.now != 0 {
			p.ttls.count(k.ExpiresMs/1000-int64(p.now), k.Memory)
		}
	}
	t.Keys, t.Memory, t.Allocated, t.Disk = int64(len(b.Keys)), bytes, allocated, disk
	t.WithoutTTL, t.WithoutTTLMemory = t.Keys-int64(count), bytes-expiringBytes
	for i := range b.Keys {
		if k := &b.Keys[i]; k.Rough {
			p.encodings[k.Type][k.Encoding].Rough++
			t.Rough, t.RoughMemory = t.Rough+1, t.RoughMemory+k.Memory
		}
	}
}

func addKey(sums *summary.Sums, k *summary.Key) {
	sums.AddKey(k.Memory)
	sums.Elements += max(k.Elements, 0)
}

func (p *totalsPart) addRest(k *summary.Key) {
	if k.Type == parser.TypeModule {
		p.modules = append(p.modules, k)
	}
	if k.Type != parser.TypeString && k.Elements != summary.Absent {
		p.lengths.count(k.Elements, k.Memory)
	}
	if k.Freq != summary.Absent {
		p.freq[uint8(k.Freq)].AddKey(k.Memory)
	}
	if k.Idle != summary.Absent {
		p.idle.count(int64(k.Idle), k.Memory)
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
		sums := &c.modules.row(k.TypeName(), func() (empty [memory.EncodingCount]summary.Sums) { return empty })[k.Encoding]
		addKey(sums, k)
		sums.Rough += int64(arith.OneIf(k.Rough))
	}
	addBuckets(c.sizes[:], p.sizes[:])
	addBuckets(c.lengths[:], p.lengths[:])
	addBuckets(c.ttls[:], p.ttls[:])
	addBuckets(c.idle[:], p.idle[:])
	addBuckets(c.freq[:], p.freq[:])
	if c.databases[p.db] == nil {
		c.databases[p.db] = &summary.DatabaseRow{DB: p.db}
	}
	db := c.databases[p.db]
	db.Add(summary.Tally{Keys: p.totals.Keys, Memory: p.totals.Memory})
	db.WithoutTTL += p.totals.WithoutTTL
}

func (c *totalsCollector) Finish(s *summary.Summary) {
	finish := func(name string, encodings *[memory.EncodingCount]summary.Sums) {
		for encoding, sums := range encodings {
			if sums.Keys > 0 {
				s.Encodings = append(s.Encodings, summary.EncodingRow{Type: name, Encoding: memory.Encoding(encoding), Sums: sums})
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
	s.Totals, s.Encodings, s.Databases = c.totals, summary.MergeEncodings(s.Encodings, nil), summary.MergeDatabases(s.Databases, nil)
	s.Distributions = summary.Distributions{
		Memory: c.sizes.histogram(), Elements: c.lengths.histogram(), TTL: c.ttls.histogram(), Idle: c.idle.histogram(),
		Freq: histogramOf(c.freq[:], func(counter int) int64 { return int64(counter) }),
	}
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
