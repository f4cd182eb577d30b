package memory

import (
	"math"

	"github.com/rdblens/rdblens/parser"
)

// A collection sizes a set, sorted set or hash. It keeps running totals for both
// forms that the value could take, packed and table, and chooses at the end.
type collection struct {
	parser.NopVisitor
	model  *Model
	reader *parser.Reader
	typ    parser.Type
	layout parser.Layout
	grown  bool // by commands, not by loading a dump

	kept   bool // the value is a block that stays as the file has it
	format parser.BlockFormat
	size   int64

	contents
	deadlines deadlineIndex
	arrays    *growthCache // or nil
}

// contents is what is known of the elements so far.
type contents struct {
	inBlock                bool
	entryLimit, valueLimit int64
	claimed, count         int64
	dropped                int64 // fields that are past their deadline
	elements               cost  // as a table

	packer    packer
	packable  bool  // packer has seen every element
	longest   int64 // member, field or value
	firstLong int64 // position of the first element over valueLimit
	integers  int64 // how many of the first members are integers
	width     int64 // the most bits that those need
	widest    int64 // the most listpack bytes that those need
}

func (c *collection) begin(r *parser.Reader, e *parser.Entry) {
	c.reader, c.typ, c.layout, c.kept = r, e.Type, e.Layout, false
}

// settings returns the limits on entries and on their length.
func (c *collection) settings() (entries, value Setting) {
	switch c.typ {
	case parser.TypeSet:
		return SetEntries, SetValue
	case parser.TypeZSet:
		return ZSetEntries, ZSetValue
	default:
		return HashEntries, HashValue
	}
}

// hasTTLs reports whether the value is a hash with field TTLs that the server can hold.
func (c *collection) hasTTLs() bool {
	return c.layout.HasFieldTTLs() && c.typ == parser.TypeHash && c.model.fieldTTLs != noFieldTTLs
}

func (c *collection) open(claimed int64, inBlock bool) {
	m := c.model
	entries, value := c.settings()
	c.contents = contents{
		inBlock: inBlock, claimed: claimed, entryLimit: m.limits[entries], valueLimit: m.limits[value],
		packer: m.newPacker(), packable: true, firstLong: math.MaxInt64,
	}
	if c.typ == parser.TypeSet && !m.smallListpacks {
		c.entryLimit = 0
	}
	if c.hasTTLs() {
		c.deadlines.reset()
	}
}

func (c *collection) Block(block *parser.Block) parser.Detail {
	c.format, c.size = block.Format, block.Size
	if c.layout != parser.LayoutTemplateListpack {
		c.kept = !c.model.reencodes ||
			c.model.holdsAsIs(block.Format) && c.loadsBlock() && uint64(block.Count) <= uint64(c.blockLimit())
	}
	if c.kept {
		return parser.NoElements
	}
	c.open(block.Count, true)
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

func (c *collection) blockLimit() int64 {
	entries, _ := c.settings()
	if c.format == parser.Intset {
		entries = IntsetEntries
	}
	return c.model.limits[entries]
}

func (c *collection) Table(count int64) parser.Detail {
	c.open(count, false)
	if c.needsElements() {
		return parser.NoBytes
	}
	c.packable = false
	return parser.NoElements
}

// needsElements reports whether lengths alone are not enough: the value has
// deadlines, or could still be packed under limits twice as high.
func (c *collection) needsElements() bool {
	return c.claimed <= 2*c.entryLimit && c.longest <= 2*c.valueLimit && (c.claimed <= c.entryLimit || c.longest <= c.valueLimit) ||
		c.typ == parser.TypeSet && c.integers == c.count && c.claimed <= 2*c.model.limits[IntsetEntries] ||
		c.hasTTLs()
}

// Lengths comes only once any element over the value limit has been seen as an
// Element, or where its position does not matter.
func (c *collection) Lengths(lengths []int64) {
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
	c.elements, c.count, c.packable = sum, c.count+int64(len(lengths)), false
}

func (c *collection) Element(e *parser.Element) {
	m, longest := c.model, e.Name.Len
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
		longest = max(longest, e.Value.Len)
		c.addField(e)
	}
	if longest > c.valueLimit {
		c.firstLong = min(c.firstLong, c.count)
	}
	c.count, c.longest = c.count+1, max(c.longest, longest)
	if c.reader != nil && !c.inBlock && !c.needsElements() {
		c.reader.OnlyLengths()
	}
}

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

func (c *collection) finish(key cost, size *Size) (value cost) {
	size.FieldTTLs = c.hasTTLs()
	if c.kept {
		value, size.Encoding = c.packedCost(c.size, blockEncodings[c.format])
		return value
	}
	past, needs, possible := c.limitPassed()
	if possible && past == NoSetting && (c.model.reencodes || c.inBlock || c.grown) {
		value, size.Encoding = c.repacked()
		return value
	}
	value, size.Encoding = c.table(key)
	if possible && past != NoSetting && needs <= 2*c.model.limits[past] {
		if packed, _ := c.repacked(); packed.reported < value.reported {
			size.Near = Near{Setting: past, Needs: needs, Saving: value.reported - packed.reported}
		}
	}
	return value
}

var blockEncodings = [...]Encoding{parser.Listpack: Listpack, parser.Ziplist: Ziplist, parser.Intset: Intset, parser.Zipmap: Zipmap}

// isIntset reports whether the value's packed form is an intset.
func (c *collection) isIntset() bool {
	staysListpack := c.inBlock && c.format == parser.Listpack && c.loadsBlock()
	return c.typ == parser.TypeSet && c.integers == c.count && !staysListpack
}

// limitPassed returns the one limit that keeps the value from being packed, if
// any, and what it would have to be. Possible is false if no one limit would do.
func (c *collection) limitPassed() (past Setting, needs int64, possible bool) {
	m := c.model
	entries, value := c.settings()
	checksValues := !c.inBlock || !c.loadsBlock()
	tooMany, tooLong := c.count > c.entryLimit, checksValues && c.longest > c.valueLimit
	switch {
	case !c.packable, c.hasTTLs() && m.fieldTTLs == volatileSet && (c.deadlines.count > 0 || !c.inBlock):
		return NoSetting, 0, false
	case c.isIntset() && c.count <= m.limits[IntsetEntries]:
		return NoSetting, 0, true
	case c.isIntset(), c.typ == parser.TypeSet && checksValues && c.count > m.limits[IntsetEntries]:
		return IntsetEntries, c.count, c.isIntset() // only a set that starts as an intset can become a listpack
	case tooMany:
		return entries, c.count, !tooLong && c.entryLimit > 0
	case tooLong:
		return value, c.longest, true
	}
	return NoSetting, 0, true
}

func (c *collection) repacked() (cost, Encoding) {
	m := c.model
	if c.isIntset() {
		return m.blob(intsetSize(c.count, c.width)), Intset
	}
	value, encoding := c.packedCost(c.packer.size, m.packedEncoding())
	if c.integers > 0 && !c.inBlock {
		// The listpack began with room for that many of the widest integer.
		room := m.blob(m.newPacker().size + c.integers*c.widest)
		if value.real = max(value.real, room.real); m.roundsBlobs {
			value.reported = value.real
		}
	}
	return value, encoding
}

func (c *collection) packedCost(bytes int64, encoding Encoding) (cost, Encoding) {
	m := c.model
	if c.hasTTLs() && m.fieldTTLs == ebuckets {
		return m.blob(bytes).plus(sizeOf(m.listpackExSize)).plus(hidden(ebucketsPerHash)), ListpackEx
	}
	return m.blob(bytes), encoding
}
