package collect

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/keyname"
)

// A nameCounter builds a Ranked.
type nameCounter struct {
	table *heavy.Table[struct{}] // weighted by memory
	total summary.Tally
}

func newNameCounter(limit int) nameCounter { return nameCounter{table: heavy.New[struct{}](limit)} }

// count adds one key for each item, which gives its memory and a part of text to count it under.
// The last argument is the memory of them all.
func (c *nameCounter) count(text []byte, items, spare []heavy.Item, memory int64) {
	c.total.Add(summary.Tally{Keys: int64(len(items)), Memory: memory})
	c.table.AddAll(text, items, spare)
}

func (c *nameCounter) add(name []byte, keys summary.Tally) {
	c.total.Add(keys)
	c.table.AddMany(name, keys.Memory, keys.Keys)
}

func (c *nameCounter) ranked() summary.Ranked {
	ranked := summary.Ranked{Rows: []summary.NamedRow{}, Total: c.total, Bound: c.table.Bound()}
	var weights []int64
	for _, row := range c.table.All() {
		weights = append(weights, row.Weight)
	}
	slices.Sort(weights)
	for name, row := range c.table.All() {
		if row.Weight < weights[max(len(weights)-summary.KeptRows, 0)] {
			ranked.Bound = max(ranked.Bound, row.Weight+row.Missed)
		} else {
			ranked.Rows = append(ranked.Rows, summary.NamedRow{Name: keyname.Bytes(name), Tally: summary.Tally{Keys: row.Count, Memory: row.Weight}, Missed: row.Missed})
		}
	}
	return ranked.Sorted()
}
