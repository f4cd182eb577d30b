package analyze

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/keyname"
)

const (
	exactDeadlines = 16384
	// keyWeight is the bytes that one key counts for, so that both many keys and much memory make a second heavy.
	keyWeight = 1024
)

// A DeadlineRow tallies the keys of one family that expire in one second.
type DeadlineRow struct {
	Second  int64         `json:"second"` // Unix time
	Pattern keyname.Bytes `json:"pattern"`
	Tally
	AtLeast bool `json:"at_least,omitempty"` // some of its keys may have gone uncounted
}

func (r *DeadlineRow) weight() int64 { return r.Memory + keyWeight*r.Keys }

// Deadlines lists the seconds in which most expires, heaviest first.
type Deadlines []DeadlineRow

// regrouped sums the rows by second and family, and keeps the heaviest.
func (d Deadlines) regrouped(familyOf func(string) string) Deadlines {
	type group struct {
		second  int64
		pattern keyname.Bytes
	}
	families, places, rows := map[keyname.Bytes]keyname.Bytes{}, map[group]int{}, Deadlines{}
	for _, row := range d {
		family, known := families[row.Pattern]
		if !known {
			family = keyname.Bytes(familyOf(string(row.Pattern)))
			families[row.Pattern] = family
		}
		row.Pattern = family
		if at, seen := places[group{row.Second, family}]; seen {
			rows[at].Add(row.Tally)
			rows[at].AtLeast = rows[at].AtLeast || row.AtLeast
		} else {
			places[group{row.Second, family}] = len(rows)
			rows = append(rows, row)
		}
	}
	rows = slices.DeleteFunc(rows, func(row DeadlineRow) bool { return row.weight() < 4*keyWeight })
	slices.SortFunc(rows, func(a, b DeadlineRow) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.Second, b.Second), cmp.Compare(a.Pattern, b.Pattern))
	})
	return head(rows, keptRows)
}

// deadlineCounter counts keys under a name made of their second and their shape.
type deadlineCounter struct {
	table *heavy.Table[struct{}]
	name  []byte
}

func newDeadlineCounter() deadlineCounter {
	return deadlineCounter{table: heavy.New[struct{}](exactDeadlines)}
}

// setDeadline makes the item for a key with the place at some position in a list.
func setDeadline(item *heavy.Item, second, memory int64, shapeHash uint64, place uint16) {
	item.Hash, item.Weight = heavy.Mix(uint64(second), shapeHash), memory+keyWeight
	item.Start, item.Ref = uint32(place), int(second)
}

func (c *deadlineCounter) count(items []heavy.Item, places []familyPlace) {
	for _, i := range c.table.Sift(items) {
		item := &items[i]
		c.name = append(binary.BigEndian.AppendUint64(c.name[:0], uint64(item.Ref)), places[item.Start].Shape...)
		c.table.AddHashed(item.Hash, c.name, item.Weight)
	}
}

func (c *deadlineCounter) byFamily(familyOf func(string) string) Deadlines {
	rows := make(Deadlines, 0, c.table.Len())
	for name, row := range c.table.All() {
		due := Tally{row.Count, row.Weight - keyWeight*row.Count}
		rows = append(rows, DeadlineRow{int64(binary.BigEndian.Uint64(name)), keyname.Bytes(name[8:]), due, row.Missed > 0})
	}
	return rows.regrouped(familyOf)
}
