package view

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/summary"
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

// UseOf returns the words that go before the bytes used of a configured limit.
func UseOf(limit *capacity.ConfiguredLimit) string {
	if limit.Live {
		return "The live server took"
	}
	return "The restore takes"
}

// What a capacity plan says in every format.
const (
	AlreadyBalanced = "No other ranges of slots make the fullest shard smaller."
	RulesOfThumb    = "Percentages are rules of thumb. If most keys change during a save, allow 100% for the fork."
)

// MaxMemoryLine gives a machine's limit as it is configured.
func MaxMemoryLine(m *capacity.Machine) string {
	return fmt.Sprintf("for redis.conf: maxmemory %dmb", m.MaxMemory>>20)
}

// Database names a database by its number.
func Database(db int) string {
	if db == summary.OtherDatabases {
		return summary.OtherRow
	}
	return fmt.Sprint("db", db)
}
