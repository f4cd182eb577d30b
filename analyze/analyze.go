package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
)

// The types of package [summary] that most programs need.
type (
	Settings = summary.Settings
	Filter   = summary.Filter
	Options  = summary.Options
	Summary  = summary.Summary
	Merger   = summary.Merger
	Key      = summary.Key
	Time     = summary.Time
	Scanned  = summary.Scanned
)

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings { return summary.DefaultSettings() }

// ReadSaved returns the Summary inside a report that was saved as JSON.
func ReadSaved(src io.Reader) (*Summary, error) { return summary.ReadSaved(src) }
