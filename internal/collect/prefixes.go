package collect

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/bytemask"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/shape"
)

// ExactPrefixes is how many distinct prefixes of each depth are counted
// exactly, up to the default depth. Deeper settings share the same memory.
const ExactPrefixes = 32768

// prefixCounter counts each key under its deepest prefix alone, and each distinct
// prefix of a batch under the one above it. So a key costs about one step, whatever the depth.
type prefixCounter struct {
	separators summary.Separators
	levels     []nameCounter

	// Of one batch.
	names []byte
	marks []byte         // a bit for each byte of names, set where a separator ends
	items [][]heavy.Item // by depth, from 0 for the names with no separator
}

func newPrefixCounter(settings *summary.Settings) prefixCounter {
	c := prefixCounter{separators: settings.AllSeparators(), items: make([][]heavy.Item, settings.Depth+1)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

// add sums the prefixes of the batch that a Shaper holds, whose items weigh the keys.
func (c *prefixCounter) add(batch *shape.Shaper, bounds []uint32) {
	if len(c.levels) == 0 {
		return
	}
	c.names = batch.Names
	c.mark(bounds)
	c.listDeepest(batch.Items, bounds)
	for _, item := range c.items[0] {
		// A name with no separator, such as celery-task-meta-ID, has what comes before its first id.
		text := batch.At(int(item.Hash))
		size := bytes.IndexByte(text, '*')
		for size > 2 && !endsFixedText[text[size-1]] {
			size--
		}
		if size > 2 && bytes.HasPrefix(c.names[item.Start:bounds[item.Hash+1]], text[:size]) {
			item.End = item.Start + uint32(size)
			c.items[1] = append(c.items[1], item)
		}
	}
	for depth := len(c.levels); depth > 0; depth-- {
		groups := c.levels[depth-1].sum(c.names, c.items[depth])
		if depth > 1 {
			c.items[depth-1] = append(c.items[depth-1], groups...)
			c.shorten(c.items[depth-1][len(c.items[depth-1])-len(groups):])
		}
	}
}

var endsFixedText = [256]bool{'-': true, '_': true, '.': true, '/': true, '#': true, '|': true}

func (c *prefixCounter) mark(bounds []uint32) {
	c.marks = resized(c.marks, len(c.names)/8+9)
	clear(c.marks)
	if !slices.ContainsFunc(c.separators, func(separator string) bool { return len(separator) > 1 }) {
		for _, separator := range c.separators {
			bytemask.Mark(c.marks, c.names, separator[0])
		}
		return
	}
	for i, start := range bounds[:len(bounds)-1] {
		name, end := c.names[start:bounds[i+1]], 0
		for range c.levels {
			if end = c.separators.Next(name, end); end < 0 {
				break
			}
			at := int(start) + end - 1
			c.marks[at/8] |= 1 << (at % 8)
		}
	}
}

// markBits is how many marks a word holds that is read at any bit.
const markBits = 56

func marksAt(marks []byte, at, count uint32) uint64 {
	return binary.LittleEndian.Uint64(marks[at/8:][:8]) >> (at % 8) & (1<<(min(count, markBits)%64) - 1)
}

// listDeepest lists each key at the depth of its deepest prefix, with its position as the Hash.
func (c *prefixCounter) listDeepest(keys []heavy.Item, bounds []uint32) {
	lists, marks, deepest := c.items, c.marks, len(c.levels)
	for depth := range lists {
		lists[depth] = lists[depth][:0]
	}
	for i := range keys {
		start, nameEnd, depth := bounds[i], bounds[i+1], 0
		end := start
		// A separator at the very start ends no prefix.
		for at := min(start+1, nameEnd); ; at += markBits {
			all := marksAt(marks, at, nameEnd-at)
			deeper := all
			for range deepest - depth {
				deeper &= deeper - 1
			}
			if depth += bits.OnesCount64(all ^ deeper); at == start+1 || all != 0 {
				end = at + uint32(bits.Len64(all^deeper))
			}
			if min(int(nameEnd-at)-markBits, deepest-depth) <= 0 {
				break
			}
		}
		lists[depth] = append(lists[depth], heavy.Item{})
		item := &lists[depth][len(lists[depth])-1]
		item.Hash, item.Weight, item.Count, item.Start, item.End = uint64(i), keys[i].Weight, 1, start, end
	}
}

// shorten moves each prefix back to the separator before its last.
func (c *prefixCounter) shorten(prefixes []heavy.Item) {
	for i := range prefixes {
		for end := prefixes[i].End - 1; ; end -= markBits {
			at := end - min(end, markBits)
			if marks := marksAt(c.marks, at, end-at); marks != 0 {
				prefixes[i].End = at + uint32(bits.Len64(marks))
				break
			}
		}
	}
}

func (c *prefixCounter) merge(batch *prefixCounter) {
	for depth := range c.levels {
		c.levels[depth].merge(&batch.levels[depth], batch.names)
	}
	batch.names = nil
}

func (c *prefixCounter) ranked() []summary.Ranked {
	levels := make([]summary.Ranked, len(c.levels))
	for depth := range c.levels {
		levels[depth] = c.levels[depth].ranked()
	}
	return levels
}
