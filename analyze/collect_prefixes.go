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
	items     [2][batchKeys]heavy.Item // in turn. End is that of the prefix so far, and Ref that of the name
	marks     []byte                   // a bit for each byte of a batch's names, set where a separator starts
}

func newPrefixCollector(settings *Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator)}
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
	items := c.items[0][:len(b.keys)]
	for i := range items {
		item := &items[i]
		item.Weight, item.Start, item.End, item.Ref = b.keys[i].Memory, b.bounds[i], b.bounds[i], int(b.bounds[i+1])
	}
	c.mark(b.names, items)
	for depth := 0; depth < len(c.levels) && len(items) > 0; depth++ {
		var memory int64
		items, memory = lengthen(&c.items[(depth+1)%2], items, c.marks, uint(len(c.separator)))
		c.levels[depth].count(b.names, items, memory)
	}
}

func (c *prefixCollector) mark(names []byte, items []heavy.Item) {
	c.marks = append(bytemask.Append(c.marks[:0], names, c.separator[0]), 0, 0, 0, 0, 0, 0, 0, 0) // read a word at a time
	if len(c.separator) == 1 {
		return
	}
	clear(c.marks)
	for _, item := range items {
		for at := int(item.Start); ; at += len(c.separator) {
			skipped := bytes.Index(names[at:item.Ref], c.separator)
			if skipped < 0 {
				break
			}
			at += skipped
			c.marks[at/8] |= 1 << (at % 8)
		}
	}
}

// lengthen moves each prefix past its next separator, and drops those that have none.
func lengthen(to *[batchKeys]heavy.Item, items []heavy.Item, marks []byte, separatorSize uint) (_ []heavy.Item, memory int64) {
	const marksInWord = 56
	kept := 0
	for i := range items {
		weight, start, at, end := items[i].Weight, items[i].Start, uint(items[i].End), uint(items[i].Ref)
		for {
			skipped := uint(bits.TrailingZeros64(binary.LittleEndian.Uint64(marks[at/8:at/8+8])>>(at%8) | 1<<marksInWord))
			if at += skipped; skipped < marksInWord || at >= end {
				break
			}
		}
		next, found := &to[uint(kept)%batchKeys], int(at-end)>>63
		next.Weight, next.Start, next.End, next.Ref = weight, start, uint32(at+separatorSize), int(end)
		kept -= found
		memory += weight & int64(found)
	}
	return to[:kept], memory
}

func (c *prefixCollector) finish(s *Summary) {
	s.Prefixes = make([]Ranked, len(c.levels))
	for depth := range c.levels {
		s.Prefixes[depth] = c.levels[depth].ranked()
	}
}
