package memory

import (
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// table returns the cost of the value as a hash table or skiplist.
func (c *collection) table(key cost) (cost, summary.Encoding) {
	m, g := c.model, c.replayLoad()
	head, elements, encoding := m.sizeOf(m.tableSize), c.elements, summary.EncodingHashtable
	bare := m.bareEntries && m.hashEntry == fieldWithValue
	switch c.typ {
	case parser.TypeZSet:
		head, elements, encoding = head.plus(m.skiplistHead).plus(m.block(m.skiplistSize)), elements.divide(fraction), summary.EncodingSkiplist
		if bare = m.bareEntries && m.embedsMembers; m.shortZSetEntries {
			elements.reported -= (dictEntrySize - bareEntrySize) * c.count
		}
	case parser.TypeSet:
		head, bare = m.block(m.tableSize+m.hiddenMetadata).reportedAs(m.tableSize), m.bareSetEntries
	default:
		head = m.block(m.tableSize + m.hashMetadata + m.hiddenMetadata).reportedAs(m.tableSize + m.hashMetadata)
		if c.hasTTLs() {
			head.add(c.deadlines.cost(&m.release))
		}
	}
	arrays := g.cost(bare)
	if bare && m.reportsBareEntries {
		arrays.reported = arrays.real
	}
	total := head.plus(arrays).plus(elements)
	if !m.buckets && c.typ != parser.TypeZSet {
		total.reported -= m.averagingLoss(key, total.reported, elements.reported+dictEntrySize*c.count, c.count)
	}
	return total, encoding
}

// replayLoad follows the steps by which rdbLoadObject fills the table.
func (c *collection) replayLoad() growth {
	m, n := c.model, c.count
	g := growth{release: &m.release}
	// convert moves the first k elements out of a packed value.
	convert := func(k int64) {
		if c.typ == parser.TypeSet || c.typ == parser.TypeHash && m.presizesHashes || m.presizesZSets {
			g.reserve(k)
		}
		g.insert(k)
	}
	reserve := func(room int64) {
		if room > leastDictSlots || m.buckets {
			g.reserve(room)
		}
	}
	withEbuckets := c.hasTTLs() && m.fieldTTLs == ebuckets
	switch k := c.firstLong; {
	case c.grown:
		g.twoMoves = c.typ == parser.TypeZSet && !m.embedsMembers
	case c.inBlock && c.loadsBlock():
		convert(n)
	case c.typ == parser.TypeSet && !m.smallListpacks && n <= m.limits[redisconf.IntsetEntries]:
		convert(c.integers)
		g.reserve(n)
	case withEbuckets && n > c.entryLimit, c.typ != parser.TypeSet && !m.presizesOnLoad: // it gets no room in advance
	case c.typ != parser.TypeHash, n > c.entryLimit, k >= n, c.hasTTLs() && !withEbuckets:
		g.reserve(n + c.dropped)
	case withEbuckets:
		convert(k)
		reserve(m.roomAfterConverting(n, k))
	default:
		convert(k)
		g.insert(1)
		reserve(m.roomAfterConverting(n, k))
	}
	g.insert(n - g.count)
	return g
}

// roomAfterConverting is what a hash of n fields asks for after it meets one that is too long at position k.
func (r *release) roomAfterConverting(n, k int64) int64 {
	if r.reservesAll {
		return n
	}
	return n - k - 1
}

// averagingLoss returns the byte that MEMORY USAGE sometimes loses: it divides
// the elements' share of a value by their number, and multiplies it back.
func (r *release) averagingLoss(key cost, value, elements, n int64) int64 {
	if !r.samples || n == 0 {
		return 0
	}
	object := int64(objectSize)
	if r.keyLayout == keyInObject {
		object = key.reported
	}
	averaged := float64(float64(elements) / float64(n) * float64(n))
	return object + value - int64(float64(object+value-elements)+averaged)
}
