package analyze

import (
	"bytes"
	"encoding/binary"
	"math/bits"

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
		items[i] = heavy.Item{Weight: b.keys[i].Memory, Start: uint32(start), End: uint32(start), Ref: end}
		start = end
	}
	c.mark(b.names)
	for depth := 0; depth < len(c.levels) && len(items) > 0; depth++ {
		items = c.lengthen(b.names, items)
		c.levels[depth].count(b.names, items)
	}
}

func (c *prefixCollector) mark(names []byte) {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	c.marks = append(c.marks[:0], make([]byte, len(names)/8+9)...)
	marks, separators := c.marks, ones*uint64(c.separator[0])
	for ; len(names) >= 8; names, marks = names[8:], marks[1:] {
		differences := binary.LittleEndian.Uint64(names) ^ separators
		matches := ^(differences&lowBits + lowBits | differences | lowBits)
		marks[0] = byte(matches * 0x0002040810204081 >> 56) // gathers the top bit of each byte
	}
	for i, char := range names {
		marks[0] |= byte(oneIf(char == c.separator[0])) << i
	}
}

// lengthen moves each prefix past its next separator, and drops those that have none.
func (c *prefixCollector) lengthen(names []byte, items []heavy.Item) []heavy.Item {
	const marksInWord = 56
	kept, marks, size := 0, c.marks, len(c.separator)
	for i := range items {
		item := &items[i]
		from, end := int(item.End), item.Ref
		at := bits.TrailingZeros64(binary.LittleEndian.Uint64(marks[from/8:]) >> (from % 8))
		if size > 1 || min(at, end-from) > marksInWord {
			if at = bytes.Index(names[from:end], c.separator); at < 0 {
				at = end - from
			}
		}
		items[kept] = heavy.Item{Weight: item.Weight, Start: item.Start, End: uint32(from + at + size), Ref: end}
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
