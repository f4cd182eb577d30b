package view

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/keyname"
)

// ReleaseLegend explains the marks of releases.
const ReleaseLegend = "The change is in the memory to restore. The best needs least of those that load the dump."

// A Release is a row of a comparison of releases, in words.
type Release struct {
	capacity.Comparison
	Title   string // with a star if its model is unchecked
	Percent string // of the change, unless that is slight
	Note    string // such as " (2)", which points into the list of reasons
}

// Releases returns the rows of a comparison, each distinct reason not to load, and whether any row has a star.
func Releases(c *capacity.Capacity) (rows []Release, reasons []string, starred bool) {
	for _, release := range c.Releases {
		row := Release{Comparison: release, Title: keyname.Printable(memory.Title(release.Target))}
		if !release.Checked {
			row.Title, starred = row.Title+" *", true
		}
		if percent := 100 * float64(release.Change) / float64(max(c.Bytes, 1)); max(percent, -percent) >= 0.1 {
			row.Percent = fmt.Sprintf("%+.1f%%", percent)
		}
		if reason := keyname.Printable(release.Reason); reason != "" {
			if !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
			row.Note = fmt.Sprintf(" (%d)", slices.Index(reasons, reason)+1)
		}
		rows = append(rows, row)
	}
	return rows, reasons, starred
}
