package aggregate

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// KeptRows is how many prefixes of each depth, and how many hash tags, a Summary keeps.
const KeptRows = 1000

// Ranked lists the heaviest of what may be millions of names.
type Ranked struct {
	Rows  []summary.NamedRow `json:"rows"`  // largest first
	Total summary.Tally      `json:"total"` // of all names, exactly
	Bound int64              `json:"bound"` // the most memory that a name with no row can have

	Retention *summary.Retention `json:"retention,omitempty"` // of all names; nil for tags, and in older reports
}

// Folded returns what the rows leave out.
func (r *Ranked) Folded() summary.Tally {
	rest := r.Total
	for _, row := range r.Rows {
		rest = rest.Less(row.Tally)
	}
	return rest
}

// Only returns r with the rows that are not to be kept folded into the rest.
func (r Ranked) Only(keep func(summary.NamedRow) bool) Ranked {
	rows := []summary.NamedRow{}
	for _, row := range r.Rows {
		if keep(row) {
			rows = append(rows, row)
		} else {
			r.Bound = max(r.Bound, row.Memory+row.Missed)
		}
	}
	r.Rows = rows
	return r
}

// Trimmed returns r with at most n rows, and none that may have missed more than it holds.
func (r Ranked) Trimmed(n int) Ranked {
	return r.Only(func(row summary.NamedRow) bool {
		n -= arith.OneIf(row.Missed <= row.Memory)
		return n >= 0 && row.Missed <= row.Memory
	})
}

// Sorted puts the rows in place with the most memory first, and ties by name.
func (r Ranked) Sorted() Ranked {
	slices.SortFunc(r.Rows, func(a, b summary.NamedRow) int {
		if a.Memory != b.Memory {
			return cmp.Compare(b.Memory, a.Memory)
		}
		return cmp.Compare(a.Name, b.Name)
	})
	return r.Trimmed(KeptRows)
}

// plus adds two lists. A name that one of them lacks may have had up to its bound there.
func (r Ranked) plus(other Ranked) Ranked {
	sum := Ranked{Total: r.Total, Bound: r.Bound + other.Bound, Retention: addRetention(r, other)}
	sum.Total.Add(other.Total)
	lessBound := func(list Ranked) []summary.NamedRow {
		rows := slices.Clone(list.Rows)
		for i := range rows {
			rows[i].Missed -= list.Bound
		}
		return rows
	}
	sum.Rows = lists.Merge(lessBound(r), lessBound(other), func(row *summary.NamedRow) keyname.Bytes { return row.Name },
		func(to, from *summary.NamedRow) {
			to.Add(from.Tally)
			to.Missed += from.Missed
			addRetentionTo(&to.Retention, from.Retention, 1)
		})
	for i := range sum.Rows {
		if sum.Rows[i].Missed += sum.Bound; sum.Retention == nil {
			sum.Rows[i].Retention = summary.Retention{}
		}
	}
	return sum.Sorted()
}
