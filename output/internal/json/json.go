// Package json writes results as JSON.
package json

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Result writes any result as indented JSON.
func Result(w io.Writer, result any, _ view.Style) error {
	return newEncoder(w, "", "  ").Encode(result)
}

func newEncoder(w io.Writer, prefix, indent string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	return encoder
}

// Report writes a report in the form that can be read back: a key to a
// line, and last the summary, which is not for people, on one line. It goes
// field by field and row by row, since a long --top or many families make it large.
func Report(w io.Writer, report *analyze.Report, _ view.Style) error {
	s := &stream{out: bufio.NewWriterSize(w, 64<<10)}
	s.value(report, "\n")
	if s.write("\n"); s.err != nil {
		return s.err
	}
	return s.out.Flush()
}

// A stream's methods take the text that starts a line at their depth, or "" to stay on one line.
type stream struct {
	out     *bufio.Writer
	scratch bytes.Buffer
	err     error
}

func (s *stream) write(text string) { _, _ = s.out.WriteString(text) } // Flush reports the error

func (s *stream) value(value any, line string) {
	switch value := value.(type) {
	case *analyze.Report:
		s.fields(reflect.ValueOf(*value), line)
	case *analyze.Summary:
		s.fields(reflect.ValueOf(*value), "")
	case pattern.Snapshot[aggregate.FamilyStats]:
		s.fields(reflect.ValueOf(value), line)
	case map[string][]analyze.Key:
		types := slices.Sorted(maps.Keys(value))
		s.list("{", "}", len(types), line, func(i int, line string) { s.member(types[i], value[types[i]], line) })
	case []analyze.Key:
		s.list("[", "]", len(value), line, func(i int, _ string) { _, _ = s.out.Write(value[i].AppendJSON(s.out.AvailableBuffer())) })
	default:
		if rows := reflect.ValueOf(value); isRows(rows) {
			s.list("[", "]", rows.Len(), line, func(i int, line string) { s.value(rows.Index(i).Addr().Interface(), line) })
			return
		}
		s.scratch.Reset()
		encoder := newEncoder(&s.scratch, "", "")
		if line != "" {
			encoder.SetIndent(line[1:], "  ")
		}
		if err := encoder.Encode(value); err != nil {
			s.err = err
		}
		_, _ = s.out.Write(bytes.TrimSuffix(s.scratch.Bytes(), []byte("\n")))
	}
}

// isRows reports whether a value is a plain slice of structs. A named one may have a form of its own.
func isRows(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && !v.IsNil() && v.Type().Name() == "" && v.Type().Elem().Kind() == reflect.Struct
}

// fields writes a struct whose every field has a tag.
func (s *stream) fields(object reflect.Value, line string) {
	var names []string
	var values []any
	for field, value := range object.Fields() {
		if name, option, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && (option == "" || !value.IsZero()) {
			names, values = append(names, name), append(values, value.Interface())
		}
	}
	s.list("{", "}", len(names), line, func(i int, line string) { s.member(names[i], values[i], line) })
}

func (s *stream) member(name string, value any, line string) {
	s.value(name, "")
	if s.write(":"); line != "" {
		s.write(" ")
	}
	s.value(value, line)
}

func (s *stream) list(open, end string, items int, line string, item func(i int, line string)) {
	inner := line
	if line != "" {
		inner += "  "
	}
	s.write(open)
	for i := range items {
		if i > 0 {
			s.write(",")
		}
		s.write(inner)
		item(i, inner)
	}
	if items > 0 {
		s.write(line)
	}
	s.write(end)
}
