package analyze

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// An OwnerRow sums the keys of one owner. The rows of a report add up to its totals and to its restore.
type OwnerRow struct {
	Owner keyname.Text `json:"owner"`
	summary.OwnerSums
	FromNames bool `json:"from_names,omitempty"` // the owner was taken from key names
	Rest      bool `json:"-"`                    // it is no owner, but the row for (unowned), (unknown) or (other)
	RowError
}

// An UnownedRow sums the keys of one family that have no owner.
type UnownedRow struct {
	Pattern keyname.Text `json:"pattern"`
	Glob    keyname.Text `json:"glob,omitempty"` // that matches them, for the owners file
	summary.Tally
}

// ownerRows lists the owners that have keys, and then the rows for the rest.
func ownerRows(o *aggregate.Owners) (rows []OwnerRow) {
	if o == nil {
		return nil
	}
	for _, row := range o.Rows {
		if row.Keys > 0 {
			rows = append(rows, OwnerRow{Owner: keyname.Text(row.Name), OwnerSums: row.OwnerSums, FromNames: row.FromNames, RowError: RowError{Error: row.Missed}})
		}
	}
	if o.Other.Keys > 0 {
		rows = append(rows, OwnerRow{Owner: summary.OtherRow, OwnerSums: o.Other, Rest: true, RowError: RowError{Folded: true, Error: o.Bound}})
	}
	if o.Unknown != (summary.OwnerSums{}) {
		rows = append(rows, OwnerRow{Owner: summary.UnknownOwner, OwnerSums: o.Unknown, Rest: true})
	}
	return append(rows, OwnerRow{Owner: summary.Unowned, OwnerSums: o.Unowned, Rest: true})
}

// unownedRows lists the n families with the most unowned memory.
func unownedRows(s *Summary, families *pattern.Families[aggregate.FamilyStats], n int) (rows []UnownedRow) {
	for i := range families.Rows {
		if family := &families.Rows[i]; family.Stats.Unowned.Keys > 0 {
			rows = append(rows, UnownedRow{Pattern: keyname.Text(family.Pattern), Tally: family.Stats.Unowned})
		}
	}
	if families.Other.Unowned.Keys > 0 {
		rows = append(rows, UnownedRow{Pattern: summary.OtherRow, Tally: families.Other.Unowned})
	}
	slices.SortStableFunc(rows, func(a, b UnownedRow) int { return cmp.Compare(b.Memory, a.Memory) })
	rows = lists.Head(rows, n)
	for i, row := range rows {
		if !s.Redacted && row.Pattern != summary.OtherRow {
			rows[i].Glob = keyname.Text(owner.FormatGlob(pattern.AsGlob(string(row.Pattern), aggregate.PatternOptions(&s.Settings))))
		}
	}
	return rows
}
