// Package output writes results as text, JSON, CSV, Parquet, HTML and
// Prometheus metrics. It formats what package analyze computed, and keeps key
// names from acting as anything but text.
package output

import (
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
)

// Style adjusts text for its reader.
type Style struct {
	Color bool
	Rows  int  // how many rows to show of a long table; 0 for the default
	All   bool // show every section and finding

	Labels []Label // for every Prometheus series
}

// A Format writes one kind of result.
type Format[Result any] struct {
	Name  string
	Write func(io.Writer, Result, Style) error
}

// Formats are the ways to write one kind of result, the default first.
type Formats[Result any] []Format[Result]

// Names returns the name of each format.
func (f Formats[Result]) Names() (names []string) {
	for _, format := range f {
		names = append(names, format.Name)
	}
	return names
}

// Named returns the format with a name, which must be one of Names.
func (f Formats[Result]) Named(name string) Format[Result] { return f[slices.Index(f.Names(), name)] }

// ReportFormats are the ways to write a report.
var ReportFormats = Formats[*analyze.Report]{
	{"text", ReportText},
	{"json", ReportJSON},
	{Prometheus, ReportPrometheus},
	{"html", ReportHTML},
}
