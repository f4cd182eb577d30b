package memory

import (
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

func (c *collection) finish(e *parser.Entry, key cost, size *Size) (value cost) {
	m := c.model
	size.FieldTTLs = c.hasTTLs()
	if !m.hasConfig && (c.kept || c.inBlock) {
		if limit := c.blockLimit(); e.Elements > m.limits[limit] || c.longest > m.limits[limit.OnLength()] {
			size.Packing = summary.Packing{Limit: limit, Proven: true, Entries: e.Elements, Longest: c.longest}
		}
	}
	if c.kept {
		value, size.Encoding = c.packedCost(c.size, blockEncodings[c.format])
		return value
	}
	needs, possible := c.packing()
	if possible && (c.inBlock && !m.hasConfig || (m.packsTables || c.inBlock || c.grown) && Packs(&needs, &m.limits)) {
		value, size.Encoding = c.repacked()
		return value
	}
	value, size.Encoding = c.table(key)
	if possible && max(needs.Entries, needs.Longest) <= mostPacked {
		packed, _ := c.repacked()
		saving := value.minus(packed)
		needs.MemorySaving, needs.AllocatedSaving, needs.PaddingSaving = saving.reported, saving.real, saving.padding
		if needs.MemorySaving > 0 {
			needs.JustPast = justPast(&needs, m.limits)
		}
		size.Packing = needs
	}
	return value
}

var blockEncodings = [...]summary.Encoding{parser.Listpack: summary.EncodingListpack, parser.Ziplist: summary.EncodingZiplist, parser.Intset: summary.EncodingIntset}

// isIntset reports whether the value's packed form is an intset.
func (c *collection) isIntset() bool {
	staysListpack := c.inBlock && c.format == parser.Listpack && c.loadsBlock()
	return c.typ == parser.TypeSet && c.integers == c.count && !staysListpack
}

// packing returns what the limits must allow for the value to be packed. Possible is false if no limits would do.
func (c *collection) packing() (needs summary.Packing, possible bool) {
	m := c.model
	needs = summary.Packing{Limit: c.listpackLimit(), Entries: c.count}
	switch {
	case c.isIntset():
		needs.Limit = redisconf.IntsetEntries
	case !c.inBlock || !c.loadsBlock():
		needs.Longest = c.longest
	}
	alwaysTable := c.hasTTLs() && m.fieldTTLs == volatileSet && (c.deadlines.count > 0 || !c.inBlock) ||
		needs.Limit == redisconf.SetEntries && !m.smallListpacks
	return needs, !alwaysTable
}

func (c *collection) repacked() (cost, summary.Encoding) {
	m := c.model
	if c.isIntset() {
		return m.blob(intsetSize(c.count, c.width)), summary.EncodingIntset
	}
	value, encoding := c.packedCost(c.packer.size, m.packedEncoding())
	if c.integers > 0 && !c.inBlock {
		// The listpack began with room for that many of the widest integer.
		room := m.blob(m.newPacker().size + c.integers*c.widest)
		if room.real > value.real && m.roundsBlobs {
			value = room
		} else if room.real > value.real {
			value = room.reportedAs(value.reported)
		}
	}
	return value, encoding
}

func (c *collection) packedCost(bytes int64, encoding summary.Encoding) (cost, summary.Encoding) {
	m := c.model
	if c.hasTTLs() && m.fieldTTLs == ebuckets {
		return m.blob(bytes).plus(m.sizeOf(m.listpackExSize)).plus(hidden(ebucketsPerHash)), summary.EncodingListpackEx
	}
	return m.blob(bytes), encoding
}
