// Package output writes what package analyze and its subpackages computed, in a
// named format. Key names stay text in every one.
package output

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/output/internal/html"
	"github.com/rdblens/rdblens/output/internal/json"
	"github.com/rdblens/rdblens/output/internal/prometheus"
	"github.com/rdblens/rdblens/output/internal/rows"
	"github.com/rdblens/rdblens/output/internal/text"
	"github.com/rdblens/rdblens/output/internal/view"
)

// formats lists each format, the default first, with its renderers. The type of
// a renderer says which result it draws; one that takes any draws all the rest.
var formats = []struct {
	name      string
	renderers []any
}{
	{"text", []any{text.Report, text.Check, text.Night, text.Diff, text.Trend, text.Capacity, text.Savings, text.Inspect, text.Family, text.Traffic, rows.Text}},
	{"json", []any{json.Report, json.Result}},
	{"prometheus", []any{prometheus.Report, prometheus.Check, prometheus.Night}},
	{"html", []any{html.Report, html.Night, html.Diff, html.Trend, html.Capacity, html.Savings}},
	{"csv", []any{rows.DifferencesCSV, rows.CSV, rows.ReportCSV}},
	{"jsonl", []any{rows.DifferencesJSONLines, rows.JSONLines}},
	{"parquet", []any{rows.Parquet}},
}

type (
	renderer[Result any] = func(io.Writer, Result, view.Style) error
	keyRenderer          = func(io.Writer, *analyze.Settings) rows.KeyWriter
)

// find returns a format's renderer of some type.
func find[Renderer any](format string) (found Renderer, ok bool) {
	for _, f := range formats {
		for _, r := range f.renderers {
			if found, ok = r.(Renderer); ok && f.name == format {
				return found, true
			}
		}
	}
	return found, false
}

func rendererOf[Result any](format string) (renderer[Result], bool) {
	if special, ok := find[renderer[Result]](format); ok {
		return special, true
	}
	general, ok := find[renderer[any]](format)
	return func(w io.Writer, result Result, style view.Style) error { return general(w, result, style) }, ok
}

func namesWith[Renderer any](find func(format string) (Renderer, bool)) (names []string) {
	for _, f := range formats {
		if _, ok := find(f.name); ok {
			names = append(names, f.name)
		}
	}
	return names
}

func unknownFormat(format string, known []string) error {
	return fmt.Errorf("the format %q is not one of %s", format, strings.Join(known, ", "))
}

// Style adjusts output for its reader. The zero value is the default.
type Style struct {
	Color  bool     // in text, use a terminal's colours
	Rows   int      // in text, how many rows to show of a long table
	All    bool     // in text, show every section and finding
	Labels []string // in Prometheus, NAME=VALUE for every series
	Table  string   // in the CSV of a report, which of the [Tables]
}

// FormatsOf names the formats of a result such as *[analyze.Report], the default first.
func FormatsOf[Result any]() []string { return namesWith(rendererOf[Result]) }

// Write writes a result in a format that [FormatsOf] names. It goes by the static type of the
// result, so pass a pointer such as *[analyze.Report], and not a copy or an interface.
//
// For a run that has no result, pass an empty one. Prometheus metrics then say that it
// is incomplete, and the page of a night that it has not finished.
func Write[Result any](w io.Writer, format string, result Result, style Style) error {
	render, ok := rendererOf[Result](format)
	if !ok {
		return unknownFormat(format, FormatsOf[Result]())
	}
	return render(w, result, view.Style(style))
}

// Tables names the tables of a report that can be written as CSV, the default first.
func Tables() []string { return slices.Clone(rows.Tables) }

// A KeyWriter streams a row for each key.
type KeyWriter interface {
	// Write adds the next keys of a dump.
	Write(dump KeySource, keys []analyze.Key) error
	// Close ends the rows. They are complete if every dump was read to a verified end.
	Close(complete bool) error
}

// A KeySource is the dump that keys come from: its Name, SavedAt, and whether it is OneOfMany.
type KeySource = rows.KeySource

// A keyWriter keeps the two steps of its format as methods, so that the command can take the first on many cores.
type keyWriter struct {
	rows.KeyWriter
	encoded []byte
}

func (w *keyWriter) Write(dump KeySource, keys []analyze.Key) error {
	w.encoded = w.Encode(w.encoded[:0], &dump, keys)
	return w.WriteEncoded(dump, keys, w.encoded)
}

// KeyFormats names the formats of a list of keys, the default first.
func KeyFormats() []string { return namesWith(find[keyRenderer]) }

// NewKeyWriter starts a list of keys in one of the [KeyFormats].
func NewKeyWriter(w io.Writer, format string, settings *analyze.Settings) (KeyWriter, error) {
	open, ok := find[keyRenderer](format)
	if !ok {
		return nil, unknownFormat(format, KeyFormats())
	}
	return &keyWriter{KeyWriter: open(w, settings)}, nil
}

// A DifferenceWriter streams a row for each key that differs: Write each, and then Close.
type DifferenceWriter = rows.DifferenceWriter

type differenceRenderer = func(io.Writer) *DifferenceWriter

// DifferenceFormats names the formats of a list of keys that differ.
func DifferenceFormats() []string { return namesWith(find[differenceRenderer]) }

// NewDifferenceWriter starts a list in one of the [DifferenceFormats].
func NewDifferenceWriter(w io.Writer, format string) (*DifferenceWriter, error) {
	open, ok := find[differenceRenderer](format)
	if !ok {
		return nil, unknownFormat(format, DifferenceFormats())
	}
	return open(w), nil
}
