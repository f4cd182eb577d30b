package memory

import (
	"math"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/parser"
)

// A collection sizes a set, sorted set or hash. It keeps running totals for both
// forms that the value could take, packed and table, and chooses at the end.
type collection struct {
	parser.NopVisitor
	model  *Model
	typ    parser.Type
	layout parser.Layout
	grown  bool // by commands, not by loading a dump

	// The key is in the sample whose elements are read even where the default limits would not
	// need them, to learn whether the server had higher ones.
	sampled bool

	kept   bool // the value is a block that stays as the file has it
	format parser.BlockFormat
	size   int64

	contents
	deadlines deadlineIndex
}

// contents is what is known of the elements so far.
type contents struct {
	inBlock                bool
	entryLimit, valueLimit int64
	claimed, count         int64
	dropped                int64 // fields that are past their deadline
	elements               cost  // as a table

	lengthsOnly bool // the packed size of the remaining elements is estimated from their lengths
	packer      packer
	longest     int64 // member, field or value
	firstLong   int64 // position of the first element over valueLimit
	integers    int64 // how many of the first members are integers
	width       int64 // the most bits that those need
	widest      int64 // the most listpack bytes that those need
}

func (c *collection) begin(e *parser.Entry) {
	// Offsets choose the sample, so it is the same however the dump is divided among threads.
	const allBefore, oneIn = 1 << 20, 64
	c.sampled = e.Offset < allBefore || uint64(e.Offset)*0x9e3779b97f4a7c15 < math.MaxUint64/oneIn
	c.typ, c.layout, c.kept = e.Type, e.Layout, false
}

// listpackLimit returns the limit on the entries of a listpack of this type.
func (c *collection) listpackLimit() redisconf.Limit {
	switch c.typ {
	case parser.TypeSet:
		return redisconf.SetEntries
	case parser.TypeZSet:
		return redisconf.ZSetEntries
	default:
		return redisconf.HashEntries
	}
}

// hasTTLs reports whether the value is a hash with field TTLs that the server can hold.
func (c *collection) hasTTLs() bool {
	return c.layout.HasFieldTTLs() && c.typ == parser.TypeHash && c.model.fieldTTLs != noFieldTTLs
}

func (c *collection) open(claimed int64, inBlock bool) {
	m := c.model
	limit := c.listpackLimit()
	c.contents = contents{
		inBlock: inBlock, claimed: claimed, entryLimit: m.limits[limit], valueLimit: m.limits[limit.OnLength()],
		packer: m.newPacker(), firstLong: math.MaxInt64,
	}
	if c.typ == parser.TypeSet && !m.smallListpacks {
		c.entryLimit = 0
	}
	if c.hasTTLs() {
		c.deadlines.reset()
	}
}

func (c *collection) Block(block *parser.Block) parser.Detail {
	m := c.model
	c.format, c.size, c.longest = block.Format, block.Size, 0
	c.kept = m.holdsAsIs(block.Format) && c.loadsBlock() && (!m.hasConfig || uint64(block.Count) <= uint64(m.limits[c.blockLimit()]))
	switch {
	case !c.kept:
		c.open(block.Count, true)
	case m.hasConfig || !c.sampled || block.Format == parser.Intset:
		return parser.NoElements
	}
	return parser.NoBytes
}

// loadsBlock reports whether the server loads the block as a packed value, and so
// checks its count alone. A format that it cannot read is sized as if the elements
// were sent one by one.
func (c *collection) loadsBlock() bool {
	m := c.model
	switch {
	case c.format == parser.Zipmap, c.layout == parser.LayoutTemplateListpack:
		return false
	case c.layout.HasFieldTTLs():
		return m.fieldTTLs == ebuckets
	case c.layout == parser.LayoutSetListpack:
		return m.smallListpacks
	}
	return c.format != parser.Listpack || m.listpacks
}

func (c *collection) blockLimit() redisconf.Limit {
	if c.format == parser.Intset {
		return redisconf.IntsetEntries
	}
	return c.listpackLimit()
}

func (c *collection) Table(count int64) parser.Detail {
	c.open(count, false)
	if c.lengthsOnly = !c.needsElements(); c.lengthsOnly {
		return parser.NoElements
	}
	return parser.NoBytes
}

// needsElements reports whether lengths alone are not enough: the value has
// deadlines, or could still be packed under limits twice as high.
func (c *collection) needsElements() bool {
	return c.claimed <= 2*c.entryLimit && c.longest <= 2*c.valueLimit && (c.claimed <= c.entryLimit || c.longest <= c.valueLimit) ||
		c.typ == parser.TypeSet && c.integers == c.count && c.claimed <= 2*c.model.limits[redisconf.IntsetEntries] ||
		c.sampled && c.claimed <= mostPacked || c.grown || c.hasTTLs()
}

// Lengths comes only once any element over the value limit has been seen as an
// Element, or where its position does not matter.
func (c *collection) Lengths(lengths []int64) {
	if c.claimed <= mostPacked {
		c.estimatePacked(lengths)
	}
	m, sum := c.model, c.elements
	switch c.typ {
	case parser.TypeSet:
		for _, length := range lengths {
			sum = sum.plus(m.element(length))
		}
	case parser.TypeZSet:
		for _, length := range lengths {
			sum = sum.plus(m.member(length))
		}
	default:
		sum, lengths = sum.plus(m.pairs(lengths)), lengths[:len(lengths)/2]
	}
	c.elements, c.count = sum, c.count+int64(len(lengths))
}

func (c *collection) estimatePacked(lengths []int64) {
	const entryOverhead, usualScore = 2, 8
	sum, longest := entryOverhead*int64(len(lengths)), c.longest
	for _, length := range lengths {
		sum, longest = sum+length, max(longest, length)
	}
	if c.typ == parser.TypeZSet {
		sum += usualScore * int64(len(lengths))
	}
	c.packer.size, c.longest = c.packer.size+sum, longest
}

func (c *collection) Element(e *parser.Element) {
	m, strings := c.model, 1
	longest := e.Name.Len
	if c.typ == parser.TypeHash {
		longest, strings = max(longest, e.Value.Len), 2
	}
	if c.kept {
		c.longest = max(c.longest, longest)
		return
	}
	if c.lengthsOnly { // another visitor still wants elements
		c.Lengths([]int64{e.Name.Len, e.Value.Len}[:strings])
		return
	}
	if e.ExpiresMs > 0 && e.ExpiresMs <= m.fieldCutoffMs && c.hasTTLs() {
		c.dropped++
		return
	}
	c.packer.add(&e.Name)
	switch c.typ {
	case parser.TypeSet:
		c.elements.add(m.element(e.Name.Len))
		if e.Name.IsInt && c.integers == c.count {
			c.integers, c.width, c.widest = c.integers+1, max(c.width, signedBits(e.Name.Int)), max(c.widest, listpackInt(e.Name.Int))
		}
	case parser.TypeZSet:
		c.elements.add(m.member(e.Name.Len))
		if c.inBlock && c.loadsBlock() {
			c.packer.add(&e.Value)
		} else {
			c.packer.addScore(e.Score, m.shortestScores)
		}
	default:
		c.addField(e)
	}
	if longest > c.valueLimit {
		c.firstLong = min(c.firstLong, c.count)
	}
	c.count, c.longest = c.count+1, max(c.longest, longest)
	c.lengthsOnly = !c.inBlock && !c.needsElements()
}

// OnlyLengths implements records.Quitter.
func (c *collection) OnlyLengths() bool { return c.lengthsOnly }

func (c *collection) addField(e *parser.Element) {
	m, hasTTLs := c.model, c.hasTTLs()
	c.packer.add(&e.Value)
	if hasTTLs && m.fieldTTLs == ebuckets {
		c.packer.addInt(e.ExpiresMs)
	}
	expires := hasTTLs && e.ExpiresMs != 0
	if expires {
		c.deadlines.add(e.ExpiresMs, m.fieldTTLs)
	}
	c.elements.add(m.pair(e.Name.Len, e.Value.Len, expires))
}
