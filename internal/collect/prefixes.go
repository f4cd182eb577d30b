package collect

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/bytemask"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/scan"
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

func newPrefixCollector(settings *summary.Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

func (c *prefixCollector) Add(b *scan.Batch) {
	switch {
	case len(c.levels) == 0:
	case len(b.Unknown) == b.Count || bytes.ContainsAny(c.separator, "0123456789abcdef"):
		c.addEach(b, b.Pick(scan.EveryKey))
	default:
		c.addGroups(b)
		c.addEach(b, b.Unknown)
	}
}

// addGroups adds the keys that have a stencil.
func (c *prefixCollector) addGroups(b *scan.Batch) {
	groups, rows, used := &b.Room.Groups, b.Rows[:b.Count], b.Room.Picked[:0]
	for i := range rows {
		stencil := b.Stencils[i] % uint16(len(groups))
		group := &groups[stencil]
		if group.Keys == 0 && stencil != 0 {
			group.Example, used = uint16(i), append(used, stencil)
		}
		group.AddKey(rows[i].Memory)
	}
	for depth := 0; depth < len(c.levels) && len(used) > 0; depth++ {
		var unshared int64
		used, unshared = c.addShared(b, &c.levels[depth], used)
		if unshared > 0 {
			items := ownPrefixes(b)
			c.levels[depth].count(b.Names, items, items, unshared)
		}
	}
	for _, stencil := range used {
		groups[stencil] = scan.PrefixGroup{}
	}
}

// addShared moves each group past its next separator, and adds the prefix if all its
// keys share that. It returns the groups that had one, and the memory of those not added.
func (c *prefixCollector) addShared(b *scan.Batch, level *nameCounter, stencils []uint16) (kept []uint16, unshared int64) {
	kept = stencils[:0]
	for _, stencil := range stencils {
		group := &b.Room.Groups[stencil]
		name := b.Name(group.Example)
		at := bytes.Index(name[group.End:], c.separator)
		if at < 0 {
			*group = scan.PrefixGroup{}
			continue
		}
		kept = append(kept, stencil)
		if group.End += uint8(at + len(c.separator)); group.End <= b.Literal[stencil] {
			level.add(name[:group.End], group.Tally)
		} else {
			group.OwnEnd, unshared = group.End, unshared+group.Memory
		}
	}
	return kept, unshared
}

// ownPrefixes lists the prefixes that addShared left out.
func ownPrefixes(b *scan.Batch) []heavy.Item {
	room, count := &b.Room, uint(0)
	for i := range b.Rows[:b.Count] {
		item, size := &room.Items[count%scan.BatchKeys], uint32(room.Groups[b.Stencils[i]%uint16(len(room.Groups))].OwnEnd)
		item.Start, item.End, item.Weight = b.Bounds[i], b.Bounds[i]+size, b.Rows[i].Memory
		count += uint(-size >> 31)
	}
	return room.Items[:count]
}

// addEach adds the keys at the given positions.
func (c *prefixCollector) addEach(b *scan.Batch, positions []uint16) {
	if len(positions) == 0 {
		return
	}
	count, memory := c.firstPrefixes(b, positions)
	for depth := range c.levels {
		if depth > 0 {
			count, memory = nextPrefixes(&b.Room.Items, count)
		}
		searchedMemory := c.searchNext(b.Names)
		if count+len(c.searched) == 0 {
			break
		}
		c.levels[depth].count(b.Names, append(b.Room.Items[:count], c.searched...), b.Room.Spare[:], memory+searchedMemory)
	}
}

func (c *prefixCollector) firstPrefixes(b *scan.Batch, positions []uint16) (count int, memory int64) {
	var longest uint32
	marks := b.Room.Text[:0]
	if len(c.separator) == 1 && len(positions) > b.Count/32 { // a few are sooner searched than all marked
		longest, marks = 56, append(bytemask.Append(marks, b.Names, c.separator[0]), 0, 0, 0, 0, 0, 0, 0, 0) // what a word read at any bit holds
	}
	b.Room.Text, c.searched = marks, c.searched[:0]
	for _, i := range positions {
		start, end, weight := b.Bounds[i%scan.BatchKeys], b.Bounds[i%scan.BatchKeys+1], b.Rows[i%scan.BatchKeys].Memory
		if end-start >= longest {
			c.searched = append(c.searched, heavy.Item{Weight: weight, Start: start, End: start, Ref: int(end)})
			continue
		}
		separators := binary.LittleEndian.Uint64(marks[start/8:][:8]) >> (start % 8) & (1<<((end-start)%64) - 1)
		found := putPrefix(&b.Room.Items[uint(count)%scan.BatchKeys], start, separators, weight)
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
func nextPrefixes(items *[scan.BatchKeys]heavy.Item, before int) (count int, memory int64) {
	for i := range items[:before] {
		separators, weight := uint64(items[i].Ref), items[i].Weight
		found := putPrefix(&items[uint(count)%scan.BatchKeys], items[i].Start, separators&(separators-1), weight)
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

func (c *prefixCollector) Finish(s *summary.Summary) {
	s.Prefixes = make([]summary.Ranked, len(c.levels))
	for depth := range c.levels {
		s.Prefixes[depth] = c.levels[depth].ranked()
	}
}
