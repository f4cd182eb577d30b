// Package output writes results as text, JSON, CSV, Parquet, HTML and
// Prometheus metrics. It formats what package analyze computed, and keeps key
// names from acting as anything but text.
package output

import (
	"bytes"
	"encoding/json"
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

// JSON writes any result as indented JSON.
func JSON[Result any](w io.Writer, result Result, _ Style) error { return encodeJSON(w, result, "  ") }

func encodeJSON(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

// ReportJSON writes a report in the form that can be read back. Its summary is
// not for people, and goes last, on one line.
func ReportJSON(w io.Writer, report *analyze.Report, style Style) error {
	var out bytes.Buffer
	shown := *report
	shown.Summary = nil
	if err := JSON(&out, &shown, style); err != nil {
		return err
	}
	out.Truncate(out.Len() - len("\n}\n"))
	out.WriteString(",\n  \"summary\": ")
	if err := encodeJSON(&out, report.Summary, ""); err != nil {
		return err
	}
	out.WriteString("}\n")
	_, err := out.WriteTo(w)
	return err
}
