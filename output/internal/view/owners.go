package view

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// Owners returns the first n owners, a row that sums any others, and then the rows for the rest.
func Owners(rows []analyze.OwnerRow, n int) []analyze.OwnerRow {
	owners := 0
	for owners < len(rows) && !rows[owners].Rest {
		owners++
	}
	if owners <= n+1 {
		return rows
	}
	more := analyze.OwnerRow{Owner: keyname.Text("… " + units.Of(int64(owners-n), "more owner")), Rest: true}
	for i := n; i < owners; i++ {
		more.AddSums(&rows[i].OwnerSums)
	}
	return slices.Concat(rows[:n], []analyze.OwnerRow{more}, rows[owners:])
}

// OwnerName returns an owner as it is shown. Only one from key names needs escapes.
func OwnerName(name keyname.Text, fromNames bool) string {
	if fromNames {
		return wording.Mention(name)
	}
	return keyname.Printable(string(name))
}

// OwnerChanges returns the n owners that changed most, and then any whose growth is unknown. It counts the others of both.
func OwnerChanges[Row growth.Row](rows []Row, n int, unknown func(Row) bool) (shown []Row, more int) {
	shown, _ = growth.Largest(rows, len(rows))
	for _, row := range rows {
		if row.Bytes() == 0 && unknown(row) {
			shown = append(shown, row)
		}
	}
	return lists.Head(shown, n), max(len(shown)-n, 0)
}

// OwnerGrowth writes the change in an owner's memory.
func OwnerGrowth(row diff.OwnerChange) string {
	switch {
	case row.Reassigned:
		return "reassigned"
	case row.Status == diff.StatusUnknown:
		return "unknown"
	}
	return Growth(row.Change)
}

// StepOwners says whose keys a step frees memory of.
func StepOwners(step *savings.Step) string {
	var parts []string
	for _, share := range step.Owners {
		parts = append(parts, wording.Mention(share.Owner)+" ("+units.Size(share.Bytes)+")")
	}
	return strings.Join(parts, ", ")
}

// Savers returns the owners that have anything to free.
func Savers(plan *savings.Plan) []savings.OwnerRow {
	return slices.DeleteFunc(slices.Clone(plan.Owners), func(row savings.OwnerRow) bool { return row.TotalWithDeletions == 0 })
}
