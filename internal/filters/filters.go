// Package filters reads and writes the fields of a [summary.Filter] as text.
package filters

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A Field is one field of a filter, whose values can be read and written as text.
type Field struct {
	Name string // such as "Filter.Match"

	about  int
	isList bool
	values func(*summary.Filter) []string
	add    func(f *summary.Filter, value string) error
}

// What a field's values are about.
const (
	aboutValue = iota // which only a dump can answer
	aboutName
	quotesName // and so is hidden by redaction
)

// Fields has a row for each field of a filter. Descriptions, comparison, validation and redaction all come from it.
var Fields = []Field{
	list("Match", quotesName, anyText),
	list("Families", quotesName, anyText),
	list("Owners", quotesName, anyText),
	list("Exclude", quotesName, anyText),
	list("Regex", quotesName, parseRegex),
	list("Types", aboutValue, parseTypeName),
	list("DBs", aboutName, parseCount[int]),
	list("Slots", aboutName, parseSlots),
	single("MinMemory", units.ParseSize, formatCount),
	single("MinElements", parseCount[int64], formatCount),
	single("MinIdle", parseSeconds, units.Age),
	single("TTL", parseTTL, strings.Clone),
	single("ExpiresWithin", parseWindow, units.Age),
}

func fieldOf[T any](f *summary.Filter, name string) *T {
	return reflect.ValueOf(f).Elem().FieldByName(name).Addr().Interface().(*T)
}

func list[T any](name string, about int, parse func(string) (T, error)) Field {
	values := func(f *summary.Filter) (texts []string) {
		for _, value := range *fieldOf[[]T](f, name) {
			texts = append(texts, fmt.Sprint(value))
		}
		return texts
	}
	add := func(f *summary.Filter, text string) error {
		value, err := parse(text)
		*fieldOf[[]T](f, name) = append(*fieldOf[[]T](f, name), value)
		return err
	}
	return Field{"Filter." + name, about, true, values, add}
}

func single[T comparable](name string, parse func(string) (T, error), format func(T) string) Field {
	values := func(f *summary.Filter) []string {
		if unset := *new(T); *fieldOf[T](f, name) == unset {
			return nil
		}
		return []string{format(*fieldOf[T](f, name))}
	}
	add := func(f *summary.Filter, text string) (err error) {
		*fieldOf[T](f, name), err = parse(text)
		return err
	}
	return Field{"Filter." + name, aboutValue, false, values, add}
}

// Set gives the field a value, or a list some more. Commas separate values, except in names, which may hold them.
func (field *Field) Set(f *summary.Filter, text string) error {
	if field.about == quotesName || !field.isList {
		return field.add(f, text)
	}
	for item := range strings.SplitSeq(text, ",") {
		if err := field.add(f, strings.TrimSpace(item)); err != nil {
			return err
		}
	}
	return nil
}

// Describe returns a filter as the name and value of each field that is set.
func Describe(f *summary.Filter) string {
	var words []string
	for _, field := range Fields {
		for _, value := range field.values(f) {
			word, _ := keyname.Argument(value)
			words = append(words, wording.Say(field.Name), word)
		}
	}
	return strings.Join(words, " ")
}

// mostValues bounds a list, since those of two summaries are compared in pairs.
const mostValues = 4096

// Validate returns an error for a field that makes no sense.
func Validate(f *summary.Filter) error {
	for _, field := range Fields {
		values := field.values(f)
		if len(values) > mostValues {
			return fmt.Errorf("%s: there may be at most %d", wording.Say(field.Name), mostValues)
		}
		for _, value := range values {
			if err := field.add(new(summary.Filter), value); err != nil {
				return fmt.Errorf("%s: %w", wording.Say(field.Name), err)
			}
		}
	}
	for _, name := range f.Types { // Set mends the case, but a program that fills in the field would match no key
		if spelled, _ := parseTypeName(name); spelled != name {
			return fmt.Errorf("%s: write %q as %q", wording.Say("Filter.Types"), name, spelled)
		}
	}
	return nil
}

// rebuilt returns a valid filter with each field's values replaced.
func rebuilt(f *summary.Filter, replace func(about int, values []string) []string) *summary.Filter {
	rebuilt := new(summary.Filter)
	for _, field := range Fields {
		for _, value := range replace(field.about, field.values(f)) {
			_ = field.add(rebuilt, value)
		}
	}
	return rebuilt
}

func only(f *summary.Filter, abouts ...int) *summary.Filter {
	return rebuilt(f, func(about int, values []string) []string {
		if !slices.Contains(abouts, about) {
			return nil
		}
		return values
	})
}

// ByName returns the part of the filter that a key's name and database answer.
func ByName(f *summary.Filter) *summary.Filter { return only(f, aboutName, quotesName) }

// BeyondName returns the rest, which only a dump can answer.
func BeyondName(f *summary.Filter) *summary.Filter { return only(f, aboutValue) }

// Hiding returns the filter with a stand-in for each value that holds text from key names.
func Hiding(f *summary.Filter, standIn string) *summary.Filter {
	return rebuilt(f, func(about int, values []string) []string {
		if about == quotesName {
			return slices.Repeat([]string{standIn}, len(values))
		}
		return values
	})
}

// QuotesNames reports whether a filter holds text from key names.
func QuotesNames(f *summary.Filter) bool { return !only(f, quotesName).IsZero() }

// Differences names the fields in which two filters differ.
func Differences(a, b *summary.Filter) (names []string) {
	for _, field := range Fields {
		if !lists.SameSet(field.values(a), field.values(b)) {
			names = append(names, field.Name)
		}
	}
	return names
}
