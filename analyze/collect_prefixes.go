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

// prefixCollector goes level by level, not key by key, so that no branch
// depends on how many levels a name has.
type prefixCollector struct {
	separator []byte
	levels    []nameCounter

	// The batch at hand. In items, Ref has a bit for each separator from End's on.
	// Names whose separators do not fit such a word are in searched, where Ref is the name's end.
	marks    []byte
	items    [batchKeys]heavy.Item
	searched []heavy.Item
}

func newPrefixCollector(settings *Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

func (c *prefixCollector) add(b *batch) {
	if len(c.levels) == 0 {
		return
	}
	count, memory := c.firstPrefixes(b)
	for depth := range c.levels {
		if depth > 0 {
			count, memory = nextPrefixes(&c.items, count)
		}
		searchedMemory := c.searchNext(b.names)
		if count+len(c.searched) == 0 {
			break
		}
		c.levels[depth].count(b.names, append(c.items[:count], c.searched...), memory+searchedMemory)
	}
}

func (c *prefixCollector) firstPrefixes(b *batch) (count int, memory int64) {
	longest := uint32(56) // what a word read at any bit holds
	c.marks = append(bytemask.Append(c.marks[:0], b.names, c.separator[0]), 0, 0, 0, 0, 0, 0, 0, 0)
	if len(c.separator) > 1 {
		longest = 0
	}
	c.searched = c.searched[:0]
	keys, marks, items := b.keys, c.marks, &c.items
	for i := range keys {
		start, weight := b.bounds[i%batchKeys], keys[i].Memory
		size := uint32(len(keys[i].Name))
		if size > longest {
			continue
		}
		separators := binary.LittleEndian.Uint64(marks[start/8:][:8]) >> (start % 8) & (1<<(size%64) - 1)
		found := putPrefix(&items[uint(count)%batchKeys], start, separators, weight)
		count, memory = count+found, memory+weight*int64(found)
	}
	for i := range keys {
		if start := b.bounds[i%batchKeys]; uint32(len(keys[i].Name)) > longest {
			c.searched = append(c.searched, heavy.Item{Weight: keys[i].Memory, Start: start, End: start, Ref: int(start) + len(keys[i].Name)})
		}
	}
	return count, memory
}

// putPrefix sets item to the prefix that ends with the first of the separators, and returns 1 if there is one.
func putPrefix(item *heavy.Item, start uint32, separators uint64, weight int64) int {
	item.Start, item.End = start, start+1+uint32(bits.TrailingZeros64(separators|1<<63))
	item.Weight, item.Ref = weight, int(separators)
	return int(-separators >> 63)
}

// nextPrefixes moves each prefix past its next separator, and drops those that have none.
func nextPrefixes(items *[batchKeys]heavy.Item, before int) (count int, memory int64) {
	for i := range items[:before] {
		separators, weight := uint64(items[i].Ref), items[i].Weight
		found := putPrefix(&items[uint(count)%batchKeys], items[i].Start, separators&(separators-1), weight)
		count, memory = count+found, memory+weight*int64(found)
	}
	return count, memory
}

// searchNext is nextPrefixes for the names that have to be searched.
func (c *prefixCollector) searchNext(names []byte) (memory int64) {
	kept := c.searched[:0]
	for _, item := range c.searched {
		if at := bytes.Index(names[item.End:item.Ref], c.separator); at >= 0 {
			item.End += uint32(at + len(c.separator))
			kept, memory = append(kept, item), memory+item.Weight
		}
	}
	c.searched = kept
	return memory
}

func (c *prefixCollector) finish(s *Summary) {
	s.Prefixes = make([]Ranked, len(c.levels))
	for depth := range c.levels {
		s.Prefixes[depth] = c.levels[depth].ranked()
	}
}
