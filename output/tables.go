package output

import (
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/inspect"
	"github.com/rdblens/rdblens/analyze/traffic"
	"github.com/rdblens/rdblens/analyze/trend"
)

// Formats stands for the formats of one result.
type Formats[Result any] struct{ name string }

// The formats of each result.
var (
	ReportFormats   Formats[*analyze.Report]
	CheckFormats    Formats[*check.Check]
	DiffFormats     Formats[*diff.Diff]
	TrendFormats    Formats[*trend.Trend]
	CapacityFormats Formats[*capacity.Capacity]
	InspectFormats  Formats[*inspect.Result]
	TrafficFormats  Formats[*traffic.Result]
)

// Names is [FormatsOf].
func (Formats[Result]) Names() []string { return FormatsOf[Result]() }

// Named chooses a format.
func (Formats[Result]) Named(name string) Formats[Result] { return Formats[Result]{name} }

// Write is [Write].
func (f Formats[Result]) Write(w io.Writer, result Result, style Style) error {
	return Write(w, f.name, result, style)
}

// A Label is NAME=VALUE.
type Label = string

// ParseLabel is [CheckLabels].
func ParseLabel(text string, earlier []Label) (Label, error) {
	return text, CheckLabels(append(earlier, text))
}
