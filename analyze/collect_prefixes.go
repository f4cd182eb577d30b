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

	// Of the batch at hand: the names whose separators do not fit a word. Ref is the name's end.
	// The others are in the batch's items, where Ref has a bit for each separator from End's on.
	searched []heavy.Item
}

// A prefixGroup is the keys of one stencil. They have their separators in the same places.
type prefixGroup struct {
	Tally
	example uint16
	end     uint8 // of its latest prefix
	ownEnd  uint8 // the same if its keys do not share that, or else 0
}

func newPrefixCollector(settings *Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

func (c *prefixCollector) add(b *batch) {
	switch {
	case len(c.levels) == 0:
	case len(b.unknown) == b.count || bytes.ContainsAny(c.separator, "0123456789abcdef"):
		c.addEach(b, b.pick(everyKey))
	default:
		c.addGroups(b)
		c.addEach(b, b.unknown)
	}
}

// addGroups adds the keys that have a stencil.
func (c *prefixCollector) addGroups(b *batch) {
	groups, rows, used := &b.room.groups, b.rows[:b.count], b.room.picked[:0]
	for i := range rows {
		stencil := b.stencils[i] % uint16(len(groups))
		group := &groups[stencil]
		if group.Keys == 0 && stencil != 0 {
			group.example, used = uint16(i), append(used, stencil)
		}
		group.count(rows[i].memory)
	}
	for depth := 0; depth < len(c.levels) && len(used) > 0; depth++ {
		var unshared int64
		used, unshared = c.addShared(b, &c.levels[depth], used)
		if unshared > 0 {
			items := ownPrefixes(b)
			c.levels[depth].count(b.names, items, items, unshared)
		}
	}
	for _, stencil := range used {
		groups[stencil] = prefixGroup{}
	}
}

// addShared moves each group past its next separator, and adds the prefix if all its
// keys share that. It returns the groups that had one, and the memory of those not added.
func (c *prefixCollector) addShared(b *batch, level *nameCounter, stencils []uint16) (kept []uint16, unshared int64) {
	kept = stencils[:0]
	for _, stencil := range stencils {
		group := &b.room.groups[stencil]
		name := b.name(group.example)
		at := bytes.Index(name[group.end:], c.separator)
		if at < 0 {
			*group = prefixGroup{}
			continue
		}
		kept = append(kept, stencil)
		if group.end += uint8(at + len(c.separator)); group.end <= b.literal[stencil] {
			level.add(name[:group.end], group.Tally)
		} else {
			group.ownEnd, unshared = group.end, unshared+group.Memory
		}
	}
	return kept, unshared
}

// ownPrefixes lists the prefixes that addShared left out.
func ownPrefixes(b *batch) []heavy.Item {
	room, count := &b.room, uint(0)
	for i := range b.rows[:b.count] {
		item, size := &room.items[count%batchKeys], uint32(room.groups[b.stencils[i]%uint16(len(room.groups))].ownEnd)
		item.Start, item.End, item.Weight = b.bounds[i], b.bounds[i]+size, b.rows[i].memory
		count += uint(-size >> 31)
	}
	return room.items[:count]
}

// addEach adds the keys at the given positions.
func (c *prefixCollector) addEach(b *batch, positions []uint16) {
	if len(positions) == 0 {
		return
	}
	count, memory := c.firstPrefixes(b, positions)
	for depth := range c.levels {
		if depth > 0 {
			count, memory = nextPrefixes(&b.room.items, count)
		}
		searchedMemory := c.searchNext(b.names)
		if count+len(c.searched) == 0 {
			break
		}
		c.levels[depth].count(b.names, append(b.room.items[:count], c.searched...), b.room.spare[:], memory+searchedMemory)
	}
}

func (c *prefixCollector) firstPrefixes(b *batch, positions []uint16) (count int, memory int64) {
	var longest uint32
	marks := b.room.text[:0]
	if len(c.separator) == 1 && len(positions) > b.count/32 { // a few are sooner searched than all marked
		longest, marks = 56, append(bytemask.Append(marks, b.names, c.separator[0]), 0, 0, 0, 0, 0, 0, 0, 0) // what a word read at any bit holds
	}
	b.room.text, c.searched = marks, c.searched[:0]
	for _, i := range positions {
		start, end, weight := b.bounds[i%batchKeys], b.bounds[i%batchKeys+1], b.rows[i%batchKeys].memory
		if end-start >= longest {
			c.searched = append(c.searched, heavy.Item{Weight: weight, Start: start, End: start, Ref: int(end)})
			continue
		}
		separators := binary.LittleEndian.Uint64(marks[start/8:][:8]) >> (start % 8) & (1<<((end-start)%64) - 1)
		found := putPrefix(&b.room.items[uint(count)%batchKeys], start, separators, weight)
		count, memory = count+found, memory+weight*int64(found)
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
