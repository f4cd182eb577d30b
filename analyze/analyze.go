package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/redact"
)

// The types that most programs need. Package [summary] documents their fields.
type (
	// Settings are the choices that shape a Summary.
	Settings = summary.Settings
	// A Filter chooses the keys that count.
	Filter = summary.Filter
	// Options say how one dump is read.
	Options = summary.Options
	// A Key is one key with its size.
	Key = summary.Key
	// Time is a moment in Unix seconds, or 0 if unknown.
	Time = summary.Time
	// Scanned lists dumps that were searched for some keys, and not summed.
	Scanned = summary.Scanned
)

type (
	// A Summary is what is known of a snapshot once its dumps are gone. Hand it to
	// [NewReport], a [Merger] or a package below this one; its fields are no part of the API.
	Summary = aggregate.Summary
	// Families are the key families of a [Report]. Its method OfName(key) gives the family of
	// any key, and its field Naming is for the [Settings] of a later pass.
	Families = pattern.Families[aggregate.FamilyStats]
)

// A Merger adds up the summaries of the shards of one snapshot. The zero value is ready to use.
//
// Totals, histograms, slots and lists of keys merge exactly, and so do families
// within their bound. Prefixes and hash tags carry the error that trimming them has left.
// Unless AllowDuplicates is set, it refuses sources that are certainly the same data.
type Merger aggregate.Merger

// Add adds a summary, which it takes over. An error means that the summary
// cannot be added to those before it, and leaves the Merger as it was.
func (m *Merger) Add(next *Summary) error { return (*aggregate.Merger)(m).Add(next) }

// Summary returns the sum, or nil if nothing was added. Add nothing afterwards.
func (m *Merger) Summary() *Summary { return (*aggregate.Merger)(m).Summary() }

// Redact replaces all text from key names that few keys share, and changes no figure.
func Redact(s *Summary) { redact.Summary(s) }

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings { return summary.DefaultSettings() }

// ReadSaved returns the Summary inside a report that was saved as JSON.
func ReadSaved(src io.Reader) (*Summary, error) { return aggregate.ReadSaved(src) }
