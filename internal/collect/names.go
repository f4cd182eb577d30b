package collect

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// A nameCounter builds a Ranked.
type nameCounter struct {
	// Both are weighted by memory. Only one is used: the first, whose rows are
	// smaller, unless the first keys have idle times to sum.
	plain *heavy.Table[struct{}]
	timed *heavy.Table[int64]
	total nameSums

	// Of one batch.
	groups heavy.Groups
	idle   []int64 // seconds, for each group; empty without idle times
	summed nameSums
}

type nameSums struct{ counts, memory, idleSeconds int64 }

// packCounts makes an item's Count, so that one addition sums both. A server holds fewer than 2^32 keys.
func packCounts(keys, withoutTTL int64) int64 { return keys | withoutTTL<<32 }

func (s nameSums) unpack() (summary.Tally, summary.Retention) {
	return summary.Tally{Keys: int64(uint32(s.counts)), Memory: s.memory},
		summary.Retention{WithoutTTL: int64(uint32(s.counts >> 32)), Idle: summary.Idle{Seconds: s.idleSeconds}}
}

func newNameCounter(limit int) nameCounter {
	return nameCounter{plain: heavy.New[struct{}](limit), timed: heavy.New[int64](limit)}
}

// sum groups the items of one batch, whose names are parts of text, with the idle seconds of each if there are any.
func (c *nameCounter) sum(text []byte, items []heavy.Item, idle []int64) {
	c.groups.Sum(text, items)
	var sum nameSums
	for i := range c.groups.Items {
		sum.counts += c.groups.Items[i].Count
		sum.memory += c.groups.Items[i].Weight
	}
	c.idle = lists.Resized(c.idle, min(len(idle), len(c.groups.Items)))
	clear(c.idle)
	for i, seconds := range idle {
		c.idle[c.groups.Of[i]] += seconds
		sum.idleSeconds += seconds
	}
	c.summed = sum
}

// merge adds the batch that another counter, or this one, has summed.
func (c *nameCounter) merge(batch *nameCounter, text []byte) {
	if c.total.counts == 0 && len(batch.idle) > 0 {
		c.plain = nil
	}
	c.total = nameSums{c.total.counts + batch.summed.counts, c.total.memory + batch.summed.memory, c.total.idleSeconds + batch.summed.idleSeconds}
	if c.plain != nil {
		c.plain.AddAll(text, batch.groups.Items, nil)
		return
	}
	c.timed.AddAll(text, batch.groups.Items, func(item int, seconds *int64) {
		if item < len(batch.idle) {
			*seconds += batch.idle[item]
		}
	})
}

// ranked also returns the Retention of all names.
func (c *nameCounter) ranked() (ranked aggregate.Ranked, all summary.Retention) {
	if c.plain != nil {
		ranked = heaviest(c.plain, func(struct{}) int64 { return 0 })
	} else {
		ranked = heaviest(c.timed, func(seconds int64) int64 { return seconds })
	}
	ranked.Total, all = c.total.unpack()
	return ranked, all
}

func heaviest[V any](table *heavy.Table[V], idleSeconds func(V) int64) aggregate.Ranked {
	ranked := aggregate.Ranked{Rows: []summary.NamedRow{}, Bound: table.Bound()}
	var weights []int64
	for _, row := range table.All() {
		weights = append(weights, row.Weight)
	}
	slices.Sort(weights)
	for name, row := range table.All() {
		if row.Weight < weights[max(len(weights)-aggregate.KeptRows, 0)] {
			ranked.Bound = max(ranked.Bound, row.Weight+row.Missed)
		} else {
			tally, retention := nameSums{row.Count, row.Weight, idleSeconds(row.Value)}.unpack()
			ranked.Rows = append(ranked.Rows, summary.NamedRow{Name: keyname.Bytes(name), Tally: tally, Missed: row.Missed, Retention: retention})
		}
	}
	return ranked.Sorted()
}
