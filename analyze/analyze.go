package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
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

// A Scanner yields the keys of one dump that pass the filter, sized by the memory model.
type Scanner = scan.Scanner

// NewScanner returns a Scanner of the dump in src. Close it if options.ReadAhead is set.
func NewScanner(src io.Reader, settings Settings, options parser.Options) (*Scanner, error) {
	return scan.NewScanner(src, settings, options)
}

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings { return summary.DefaultSettings() }

// ReadSaved returns the Summary inside a report that was saved as JSON.
func ReadSaved(src io.Reader) (*Summary, error) { return summary.ReadSaved(src) }
