package scan

import (
	"bytes"
	"slices"

	"github.com/rdblens/rdblens/internal/crc16"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/keyname"
)

type nameList struct {
	// Names holds all the names end to end, and has capacity for 64 bytes more.
	// Name i is Names[Bounds[i]:Bounds[i+1]].
	Names  []byte
	Bounds []uint32
}

func (l *nameList) name(i int) []byte { return l.Names[l.Bounds[i]:l.Bounds[i+1]] }

func (l *nameList) reset() {
	if l.Names, l.Bounds = l.Names[:0], append(l.Bounds[:0], 0); cap(l.Names) > hugeName {
		l.Names = nil
	}
}

// add returns the copy that it makes of a name.
func (l *nameList) add(name []byte) []byte {
	start := len(l.Names)
	l.Names = append(slices.Grow(l.Names, len(name)+records.Slack), name...)
	l.Bounds = append(l.Bounds, uint32(len(l.Names)))
	return l.Names[start:]
}

// A Tag is the hash tag of a key, Names[Start:End].
type Tag struct{ Key, Start, End uint32 }

// A slotFinder finds the cluster slots of many names at once.
type slotFinder struct {
	slots []uint16
	tags  []Tag // of the names that have one
}

func (f *slotFinder) find(l *nameList) {
	f.slots = lists.Resized(f.slots, len(l.Bounds)-1)
	crc16.SumAll(f.slots, l.Names, l.Bounds)
	f.findTags(l)
	for _, tag := range f.tags {
		f.slots[tag.Key] = crc16.Sum(l.Names[tag.Start:tag.End])
	}
	for i := range f.slots {
		f.slots[i] %= keyname.Slots
	}
}

func (f *slotFinder) findTags(l *nameList) {
	f.tags = f.tags[:0]
	for next := uint32(0); ; {
		brace := bytes.IndexByte(l.Names[l.Bounds[next]:], '{')
		if brace < 0 {
			return
		}
		start := l.Bounds[next] + uint32(brace) + 1
		for l.Bounds[next] < start {
			next++
		}
		if size := bytes.IndexByte(l.Names[start:l.Bounds[next]], '}'); size > 0 {
			f.tags = append(f.tags, Tag{next - 1, start, start + uint32(size)})
		}
	}
}
