package traffic

import (
	"slices"
	"sync"

	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/pattern"
)

const (
	// Families are learned from this much of the start of a capture.
	learningHits  = 50_000
	learningBytes = 4 << 20

	batchHits   = 8192
	namePadding = 64 // that a Namer reads past the last name
)

// A familyCounter counts hits by key family, in batches, on a goroutine of its
// own. Peaks cannot be added up after the fact, so it learns the families from
// its first batch, and then keeps to those.
type familyCounter struct {
	options pattern.Options
	ofDumps *pattern.Naming // or nil
	filling hitBatch
	limit   int // of hits in a batch

	busy     sync.WaitGroup // guards what follows
	counting hitBatch
	namer    *pattern.Namer
	table    *heavy.Table[usage]
	bursts   *burstFinder // nil for a capture
}

// A hit is one use of one key.
type hit struct {
	change
	tick int64
	key  uint64 // its keyHash
	db   int32
	read bool
}

type hitBatch struct {
	hits   []hit
	names  []byte
	bounds []uint32 // of each name
}

func (b *hitBatch) name(i int) []byte { return b.names[b.bounds[i]:b.bounds[i+1]] }

func newFamilyCounter(options pattern.Options, ofDumps *pattern.Naming) *familyCounter {
	return &familyCounter{options: options, ofDumps: ofDumps, filling: hitBatch{hits: make([]hit, 0, learningHits), bounds: []uint32{0}}, limit: learningHits, table: heavy.New[usage](exactFamilies)}
}

func (c *familyCounter) add(name []byte, h hit) {
	b := &c.filling
	b.hits, b.names = append(b.hits, h), append(b.names, name...)
	b.bounds = append(b.bounds, uint32(len(b.names)))
	if len(b.hits) == c.limit || len(b.names) > learningBytes {
		c.handOver()
	}
}

// handOver starts to count the batch that was being filled, once the one before is done.
func (c *familyCounter) handOver() {
	c.busy.Wait()
	done := c.counting
	c.counting, c.filling, c.limit = c.filling, hitBatch{done.hits[:0], done.names[:0], append(done.bounds[:0], 0)}, batchHits
	c.busy.Go(c.count)
}

// finish must come before the table or the bursts are read.
func (c *familyCounter) finish() {
	c.handOver()
	c.busy.Wait()
}

func (c *familyCounter) count() {
	b := &c.counting
	if len(b.hits) == 0 {
		return
	}
	if b.names = slices.Grow(b.names, namePadding); c.namer == nil {
		c.learn(b)
	}
	if c.bursts != nil {
		c.bursts.markExpiries(b.hits)
	}
	for i, name := range c.namer.Each(b.names, b.bounds) {
		h, hash := &b.hits[i], heavy.Hash(name)
		if family := c.table.AddHashed(hash, name, 1); family != nil {
			family.count(h.tick, h.read)
		}
		if c.bursts != nil {
			c.bursts.observe(h, hash, name)
		}
	}
}

func (c *familyCounter) learn(b *hitBatch) {
	var seen heavy.Index
	seen.Reset(len(b.hits))
	distinct := make([][]byte, 0, len(b.hits))
	for i := range b.hits {
		if hash := heavy.Hash(b.name(i)); seen.Find(hash) < 0 {
			seen.Add(hash)
			distinct = append(distinct, b.name(i))
		}
	}
	c.namer = pattern.FromNames(distinct, c.options).After(c.ofDumps).Namer()
}
