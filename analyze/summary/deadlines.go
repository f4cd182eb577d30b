package summary

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

const (
	ExactDeadlines = 16384
	// keyWeight is the bytes that one key counts for, so that both many keys and much memory make a second heavy.
	KeyWeight = 1024
)

// A DeadlineRow tallies the keys of one family that expire in one second.
type DeadlineRow struct {
	Second  int64         `json:"second"` // Unix time
	Pattern keyname.Bytes `json:"pattern"`
	Tally
	AtLeast bool `json:"at_least,omitempty"` // some of its keys may have gone uncounted
}

func (r *DeadlineRow) weight() int64 { return r.Memory + KeyWeight*r.Keys }

// Deadlines lists the seconds in which most expires, heaviest first.
type Deadlines []DeadlineRow

// Regrouped sums the rows by second and family, and keeps the heaviest.
func (d Deadlines) Regrouped(familyOf func(string) string) Deadlines {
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
	rows = slices.DeleteFunc(rows, func(row DeadlineRow) bool { return row.weight() < 4*KeyWeight })
	slices.SortFunc(rows, func(a, b DeadlineRow) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.Second, b.Second), cmp.Compare(a.Pattern, b.Pattern))
	})
	return lists.Head(rows, KeptRows)
}
