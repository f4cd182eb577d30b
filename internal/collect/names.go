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

	// Of one batch.
	groups heavy.Groups
	summed summary.Tally
}

func newNameCounter(limit int) nameCounter { return nameCounter{table: heavy.New[struct{}](limit)} }

// sum groups the items of one batch, whose names are parts of text, and returns the groups.
func (c *nameCounter) sum(text []byte, items []heavy.Item) []heavy.Item {
	c.groups.Sum(text, items)
	c.summed = summary.Tally{}
	for i := range c.groups.Items {
		c.summed.Add(summary.Tally{Keys: c.groups.Items[i].Count, Memory: c.groups.Items[i].Weight})
	}
	return c.groups.Items
}

// merge adds the batch that another counter, or this one, has summed.
func (c *nameCounter) merge(batch *nameCounter, text []byte) {
	c.total.Add(batch.summed)
	c.table.AddAll(text, batch.groups.Items)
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
