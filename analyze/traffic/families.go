package traffic

import (
	"bytes"
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/heavy"
)

// Families are learned from this much of the start of a capture.
const (
	learningHits  = 50_000
	learningBytes = 4 << 20
)

// A familyCounter counts hits by key family. Peaks cannot be added up after
// the fact, so it holds back the first hits until it has learned the families
// from them, and then keeps to those.
type familyCounter struct {
	options   pattern.Options
	held      []heldHit
	heldNames []byte
	namer     *pattern.Namer
	table     *heavy.Table[usage]
}

type heldHit struct {
	tick    int64
	nameEnd int32 // in heldNames
	read    bool
}

func newFamilyCounter(options pattern.Options) *familyCounter {
	return &familyCounter{options: options, table: heavy.New[usage](ExactFamilies)}
}

func (c *familyCounter) count(name []byte, tick int64, read bool) {
	if c.namer != nil {
		if family := c.table.Add(c.namer.Family(name), 1); family != nil {
			family.count(tick, read)
		}
		return
	}
	c.heldNames = append(c.heldNames, name...)
	if c.held = append(c.held, heldHit{tick, int32(len(c.heldNames)), read}); len(c.held) == learningHits || len(c.heldNames) > learningBytes {
		c.learn()
	}
}

// learn finds the families in the hits held back, and counts those. It does so only once.
func (c *familyCounter) learn() {
	if c.namer != nil {
		return
	}
	names, start := make([][]byte, len(c.held)), int32(0)
	for i, hit := range c.held {
		names[i], start = c.heldNames[start:hit.nameEnd], hit.nameEnd
	}
	distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(names), bytes.Compare), bytes.Equal)
	c.namer = pattern.FromNames(distinct, c.options).Namer()
	for i, hit := range c.held {
		c.count(names[i], hit.tick, hit.read)
	}
	c.held, c.heldNames = nil, nil
}
