package analyze

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rdblens/rdblens/internal/bytemask"
	"github.com/rdblens/rdblens/internal/heavy"
)

// ExactPrefixes is how many distinct prefixes of each depth are counted
// exactly, up to the default depth. Deeper settings share the same memory.
const ExactPrefixes = 32768

type prefixCollector struct {
	separator []byte
	levels    []nameCounter
	items     []heavy.Item // End is that of the prefix so far, and Ref that of the name
	marks     []byte       // a bit for each byte of a batch's names, set where a one-byte separator stands
}

func newPrefixCollector(settings *Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator), items: make([]heavy.Item, batchKeys)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

// add goes level by level, not key by key, so that no branch depends on how many levels a name has.
func (c *prefixCollector) add(b *batch) {
	if len(c.levels) == 0 {
		return
	}
	items, start := c.items[:len(b.keys)], 0
	for i := range items {
		end := start + len(b.keys[i].Name)
		item := &items[i]
		item.Weight, item.Start, item.End, item.Ref = b.keys[i].Memory, uint32(start), uint32(start), end
		start = end
	}
	c.marks = bytemask.Append(c.marks[:0], b.names, c.separator[0])
	c.marks = append(c.marks, 0, 0, 0, 0, 0, 0, 0, 0) // marks are read a word at a time
	for depth := 0; depth < len(c.levels) && len(items) > 0; depth++ {
		items = c.lengthen(b.names, items)
		c.levels[depth].count(b.names, items)
	}
}

// lengthen moves each prefix past its next separator, and drops those that have none.
func (c *prefixCollector) lengthen(names []byte, items []heavy.Item) []heavy.Item {
	const marksInWord = 56
	kept, marks, size := 0, c.marks, len(c.separator)
	for i := range items {
		item := &items[i]
		from, end := uint(item.End), uint(item.Ref)
		at := uint(bits.TrailingZeros64(binary.LittleEndian.Uint64(marks[from/8:from/8+8]) >> (from % 8)))
		if size > 1 || end-from > marksInWord && at > marksInWord {
			at = min(uint(bytes.Index(names[from:end], c.separator)), end-from)
		}
		next := &items[kept]
		next.Weight, next.Start, next.End, next.Ref = item.Weight, item.Start, uint32(from+at)+uint32(size), int(end)
		kept += oneIf(from+at < end)
	}
	return items[:kept]
}

func (c *prefixCollector) finish(s *Summary) {
	s.Prefixes = make([]Ranked, len(c.levels))
	for depth := range c.levels {
		s.Prefixes[depth] = c.levels[depth].ranked()
	}
}
