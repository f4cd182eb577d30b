package collect

import (
	"encoding/binary"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
)

// deadlineCounter counts keys under a name made of their second and their shape.
type deadlineCounter struct {
	table *heavy.Table[struct{}]
	name  []byte
}

func newDeadlineCounter() deadlineCounter {
	return deadlineCounter{table: heavy.New[struct{}](summary.ExactDeadlines)}
}

// setDeadline makes the item for a key with the place at some position in a list.
func setDeadline(item *heavy.Item, second, memory int64, shapeHash uint64, place uint16) {
	item.Hash, item.Weight = heavy.Mix(uint64(second), shapeHash), memory+summary.KeyWeight
	item.Start, item.Ref = uint32(place), int(second)
}

func (c *deadlineCounter) count(items []heavy.Item, places []scan.FamilyPlace) {
	for _, i := range c.table.Sift(items) {
		item := &items[i]
		c.name = append(binary.BigEndian.AppendUint64(c.name[:0], uint64(item.Ref)), places[item.Start].Shape...)
		c.table.AddHashed(item.Hash, c.name, item.Weight)
	}
}

func (c *deadlineCounter) byFamily(familyOf func(string) string) summary.Deadlines {
	rows := make(summary.Deadlines, 0, c.table.Len())
	for name, row := range c.table.All() {
		due := summary.Tally{Keys: row.Count, Memory: row.Weight - summary.KeyWeight*row.Count}
		rows = append(rows, summary.DeadlineRow{Second: int64(binary.BigEndian.Uint64(name)), Pattern: keyname.Bytes(name[8:]), Tally: due, AtLeast: row.Missed > 0})
	}
	return rows.Regrouped(familyOf)
}
