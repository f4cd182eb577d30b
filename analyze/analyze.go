package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
)

// The types of package summary that most programs need.
type (
	// Settings are the choices that shape a Summary.
	Settings = summary.Settings
	// A Filter chooses the keys that count.
	Filter = summary.Filter
	// Options say how one dump is read.
	Options = summary.Options
	// A Summary is what is known of a snapshot once its dumps are gone.
	Summary = summary.Summary
	// A Merger adds up the summaries of shards.
	Merger = summary.Merger
	// A Key is one key with its size.
	Key = summary.Key
	// Time is a moment in Unix seconds, or 0 if unknown.
	Time = summary.Time
	// Scanned lists dumps that were searched for some keys, and not summed.
	Scanned = summary.Scanned
)

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings { return summary.DefaultSettings() }

// ReadSaved returns the Summary inside a report that was saved as JSON.
func ReadSaved(src io.Reader) (*Summary, error) { return summary.ReadSaved(src) }
