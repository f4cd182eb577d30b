package collect

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/keyname"
)

// deadlineCounter counts keys under a name made of their second and their shape.
type deadlineCounter struct {
	nowMs int64
	table *heavy.Table[struct{}]
	name  []byte

	// Of one batch: the keys that have yet to expire. Count is the second, Start the group and End the key.
	items []heavy.Item
}

func newDeadlineCounter(now summary.Time) deadlineCounter {
	return deadlineCounter{nowMs: cmp.Or(1000*int64(now), math.MinInt64), table: heavy.New[struct{}](aggregate.ExactDeadlines)}
}

func (c *deadlineCounter) add(keys []summary.Key, expiring []uint16, groupOf []uint32) {
	items, count := lists.Resized(c.items, len(expiring)), 0
	for _, i := range expiring {
		k, item := &keys[i], &items[count]
		item.Weight, item.Count, item.Start, item.End = k.Memory+aggregate.KeyWeight, k.ExpiresMs/1000, groupOf[i], uint32(i)
		count += arith.OneIf(k.ExpiresMs > c.nowMs)
	}
	c.items = items[:count]
}

func (c *deadlineCounter) merge(batch *deadlineCounter, places []familyPlace, shapes *shape.Shaper) {
	items, now := batch.items, c.nowMs/1000
	for i := range items {
		place := &places[items[i].Start]
		if items[i].Hash = heavy.Mix(uint64(items[i].Count), place.Hash); now > 0 {
			place.Stats.TimeLeft.AddKey(items[i].Count - now)
		}
	}
	for _, i := range c.table.Sift(items) {
		item := &items[i]
		if c.name = append(binary.BigEndian.AppendUint64(c.name[:0], uint64(item.Count)), places[item.Start].Shape...); len(c.name) == 8 {
			c.name = append(c.name, shapes.At(int(item.End))...) // its shape has no row
		}
		c.table.AddHashed(item.Hash, c.name, item.Weight)
	}
}

func (c *deadlineCounter) byFamily(familyOf func(string) string) aggregate.Deadlines {
	rows := make(aggregate.Deadlines, 0, c.table.Len())
	for name, row := range c.table.All() {
		due := summary.Tally{Keys: row.Count, Memory: row.Weight - aggregate.KeyWeight*row.Count}
		rows = append(rows, aggregate.DeadlineRow{Second: int64(binary.BigEndian.Uint64(name)), Pattern: keyname.Bytes(name[8:]), Tally: due, AtLeast: row.Missed > 0})
	}
	return rows.Regrouped(familyOf)
}
