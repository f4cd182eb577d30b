package capacity

import (
	"math"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
)

// A Comparison sets a release beside the one that a [Capacity] is for.
type Comparison struct {
	summary.ReleaseRow
	Change  int64 `json:"change"`  // in RestoreBytes, against the Capacity's restore total
	Current bool  `json:"current"` // the Capacity is for this release
	Best    bool  `json:"best"`    // of the checked releases that would load the dumps, none needs less
	Checked bool  `json:"checked"` // its model, against a real server
}

func compareReleases(s *analyze.Summary, models []summary.Model) (rows []Comparison) {
	least := int64(math.MaxInt64)
	for _, row := range s.Releases {
		if !s.Complete() {
			row.LoadVerdict = summary.LoadVerdict{Reason: "not every dump was read to a verified end"}
		}
		if row.Loads && memory.IsChecked(row.Target) {
			least = min(least, row.RestoreBytes)
		}
		rows = append(rows, Comparison{
			ReleaseRow: row, Change: row.RestoreBytes - s.Restore.Bytes,
			Current: len(models) == 1 && models[0].Name == row.Target, Checked: memory.IsChecked(row.Target),
		})
	}
	for i := range rows {
		rows[i].Best = rows[i].Loads && rows[i].Checked && rows[i].RestoreBytes == least
	}
	return rows
}
