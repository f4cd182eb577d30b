package capacity

import (
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
)

// A Comparison sets a release beside the one that a [Capacity] is for.
type Comparison struct {
	summary.ReleaseRow
	Change  int64 `json:"change"`  // in restore bytes
	Checked bool  `json:"checked"` // its model, against a real server
}

func compareReleases(s *summary.Summary) (rows []Comparison) {
	for _, row := range s.Releases {
		if !s.Complete() {
			row.LoadVerdict = summary.LoadVerdict{Reason: "not every dump was read to a verified end"}
		}
		rows = append(rows, Comparison{row, row.RestoreBytes - s.Restore.Bytes, memory.IsChecked(row.Target)})
	}
	return rows
}
