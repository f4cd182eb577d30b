package aggregate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sort"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// Between returns the rows from slot first to slot last, both included.
func (s Slots) Between(first, last int) Slots {
	from := func(slot int) int { return sort.Search(len(s), func(i int) bool { return s[i].Slot >= slot }) }
	return s[from(first):from(last+1)]
}

// SlotOfTag returns the cluster slot of the keys that have a hash tag.
func SlotOfTag(tag keyname.Bytes) int {
	slot, _ := keyname.Slot([]byte("{" + tag + "}"))
	return slot
}

// Slots lists the slots that hold keys, in ascending order.
type Slots []summary.SlotRow

// Largest returns the n slots with the most memory.
func (s Slots) Largest(n int) []summary.SlotRow {
	largest := make([]summary.SlotRow, 0, min(n, len(s))+1)
	for _, row := range s {
		at, _ := slices.BinarySearchFunc(largest, row, func(a, b summary.SlotRow) int {
			return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Slot, b.Slot))
		})
		largest = lists.Head(slices.Insert(largest, at, row), n)
	}
	return largest
}

// Plus adds up two lists.
func (s Slots) Plus(other Slots) Slots {
	return lists.Merge(s, other, func(row *summary.SlotRow) int { return row.Slot }, func(to, from *summary.SlotRow) { to.Add(from.Tally) })
}

// MarshalJSON writes each row as [slot, keys, memory], since there are thousands.
func (s Slots) MarshalJSON() ([]byte, error) {
	rows := make([][3]int64, len(s))
	for i, row := range s {
		rows[i] = [3]int64{int64(row.Slot), row.Keys, row.Memory}
	}
	return json.Marshal(rows)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Slots) UnmarshalJSON(data []byte) error {
	var rows [][3]int64
	if err := json.Unmarshal(data, &rows); err != nil {
		return err
	}
	*s = make(Slots, len(rows))
	for i, row := range rows {
		if row[0] < 0 || row[0] >= keyname.Slots || i > 0 && row[0] <= rows[i-1][0] {
			return fmt.Errorf("slot %d is out of place", row[0])
		}
		(*s)[i] = summary.SlotRow{Slot: int(row[0]), Tally: summary.Tally{Keys: row[1], Memory: row[2]}}
	}
	return nil
}
