package collect

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/bytemask"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
)

// ExactPrefixes is how many distinct prefixes of each depth are counted
// exactly, up to the default depth. Deeper settings share the same memory.
const ExactPrefixes = 32768

// prefixCounter goes level by level. The keys of one shape count as one while
// their prefix is within the text that they share, and each for itself from there on.
type prefixCounter struct {
	separators aggregate.Separators
	levels     []nameCounter

	// Of one batch.
	names []byte
	marks []byte        // a bit for each byte of names, set where a separator ends
	own   [][]ownPrefix // for each level, the keys that count for themselves there

	// For each group, the longest prefix that its keys share. Many groups have the same, so they are summed by it first.
	shared     []heavy.Item
	sharedIdle []int64
	longest    nameCounter
	ends       []uint32 // for each sum of those, where its latest prefix ends

	items []heavy.Item
	timed bool    // the keys have idle times
	idle  []int64 // if so, the seconds of each item
}

// An ownPrefix is the latest prefix of one key.
type ownPrefix struct{ key, end uint32 }

func newPrefixCounter(settings *summary.Settings) prefixCounter {
	c := prefixCounter{separators: aggregate.SeparatorsOf(settings), own: make([][]ownPrefix, settings.Depth+1)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

// add sums the prefixes of the batch that a part has grouped by shape.
func (c *prefixCounter) add(batch *familyPart, bounds []uint32) {
	if len(c.levels) == 0 {
		return
	}
	c.names, c.timed = batch.shaper.Names, len(batch.idle) > 0
	c.mark(bounds)
	c.sumShared(batch, bounds)
	for depth := range c.levels {
		c.items, c.idle = c.items[:0], c.idle[:0]
		c.nextShared()
		if depth == 0 {
			c.addWithoutSeparator(batch, bounds)
		}
		c.nextOwn(depth, batch.keys, bounds)
		c.levels[depth].sum(c.names, c.items, c.idle)
	}
}

// sumShared finds the longest prefix that the keys of each group share, and hands over to the keys if they may have more.
func (c *prefixCounter) sumShared(batch *familyPart, bounds []uint32) {
	for depth := range c.own {
		c.own[depth] = c.own[depth][:0]
	}
	shared, marks, levels := c.shared[:0], c.marks, len(c.levels)
	c.sharedIdle = c.sharedIdle[:0]
	for i := range batch.sums {
		sum, group := &batch.sums[i], &batch.groups.Items[i]
		start := bounds[sum.last]
		end, depth := start+1, 0
		for ; depth < levels; depth++ {
			next := nextMark(marks, end, start+uint32(sum.fixed))
			if next == 0 {
				break
			}
			end = next
		}
		if depth > 0 {
			if shared = appendItem(shared, start, end, group.Weight, packCounts(group.Count, sum.withoutTTL.Keys)); c.timed {
				c.sharedIdle = append(c.sharedIdle, batch.idle[i][0].Seconds+batch.idle[i][1].Seconds)
			}
		}
		if depth == 0 || depth < levels && batch.shaper.MayHave(batch.shaper.Text[group.Start+uint32(sum.fixed):group.End], c.separators) {
			own := c.own[depth]
			for key := sum.last; key >= 0; key = batch.previous[key] {
				own = append(own, ownPrefix{uint32(key), bounds[key] + end - start})
			}
			c.own[depth] = own
		}
	}
	c.longest.sum(c.names, shared, c.sharedIdle)
	c.shared, c.ends = shared, c.ends[:0]
	for i := range c.longest.groups.Items {
		c.ends = append(c.ends, c.longest.groups.Items[i].Start+1)
	}
}

// nextShared lists the next prefix of each shared one that has more.
func (c *prefixCounter) nextShared() {
	for i, from := range c.ends {
		item := &c.longest.groups.Items[i]
		if end := nextMark(c.marks, from, item.End); end != 0 {
			if c.ends[i], c.items = end, appendItem(c.items, item.Start, end, item.Weight, item.Count); c.timed {
				c.idle = append(c.idle, c.longest.idle[i])
			}
		}
	}
}

// nextOwn lists the next prefix of each key that has one.
func (c *prefixCounter) nextOwn(depth int, keys []summary.Key, bounds []uint32) {
	kept, items := c.own[depth+1], c.items
	first := len(kept)
	for _, prefix := range c.own[depth] {
		if end := nextMark(c.marks, prefix.end, bounds[prefix.key+1]); end != 0 {
			kept = append(kept, ownPrefix{prefix.key, end})
			items = appendItem(items, bounds[prefix.key], end, keys[prefix.key].Memory, countOf(&keys[prefix.key]))
		}
	}
	for i := first; c.timed && i < len(kept); i++ {
		c.idle = append(c.idle, int64(keys[kept[i].key].Idle))
	}
	c.own[depth+1], c.items = kept, items
}

// addWithoutSeparator gives a name with no separator, such as celery-task-meta-ID, what comes before its first id.
func (c *prefixCounter) addWithoutSeparator(batch *familyPart, bounds []uint32) {
	itemsGroup := -1 // the keys of a group follow each other, and share one item
	for _, prefix := range c.own[0] {
		group, start, nameEnd := int(batch.groups.Of[prefix.key]), bounds[prefix.key], bounds[prefix.key+1]
		end := start + uint32(batch.sums[group].fixed)
		if end == nameEnd || nextMark(c.marks, prefix.end, nameEnd) != 0 {
			continue
		}
		if group != itemsGroup {
			for end > start+2 && !endsFixedText[c.names[end-1]] {
				end--
			}
			if end <= start+2 {
				continue
			}
			if itemsGroup, c.items = group, appendItem(c.items, start, end, 0, 0); c.timed {
				c.idle = append(c.idle, 0)
			}
		}
		k, item := &batch.keys[prefix.key], &c.items[len(c.items)-1]
		if item.Weight, item.Count = item.Weight+k.Memory, item.Count+countOf(k); c.timed {
			c.idle[len(c.idle)-1] += int64(k.Idle)
		}
	}
}

var endsFixedText = [256]bool{'-': true, '_': true, '.': true, '/': true, '#': true, '|': true}

func countOf(k *summary.Key) int64 { return packCounts(1, int64(arith.OneIf(!k.HasExpiry))) }

func appendItem(items []heavy.Item, start, end uint32, weight, count int64) []heavy.Item {
	items = append(items, heavy.Item{})
	item := &items[len(items)-1] // a literal would be built and then copied, which stalls
	item.Start, item.End, item.Weight, item.Count = start, end, weight, count
	return items
}

// nextMark returns the end of the first separator that ends after from and by limit, or 0.
// So one at the very start of a name is passed over by starting a byte later.
func nextMark(marks []byte, from, limit uint32) uint32 {
	const wordBits = 56 // whatever the bit at which a word is read
	for ; from < limit; from += wordBits {
		if word := binary.LittleEndian.Uint64(marks[from/8:]) >> (from % 8); word != 0 {
			if from += uint32(bits.TrailingZeros64(word)); from < limit {
				return from + 1
			}
		}
	}
	return 0
}

func (c *prefixCounter) mark(bounds []uint32) {
	c.marks = lists.Resized(c.marks, len(c.names)/8+9)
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

func (c *prefixCounter) merge(batch *prefixCounter) {
	for depth := range c.levels {
		c.levels[depth].merge(&batch.levels[depth], batch.names)
	}
	batch.names = nil
}

func (c *prefixCounter) ranked() []aggregate.Ranked {
	levels := make([]aggregate.Ranked, len(c.levels))
	for depth := range c.levels {
		level, retention := c.levels[depth].ranked()
		level.Retention = &retention
		levels[depth] = level
	}
	return levels
}
