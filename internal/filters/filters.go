// Package filters reads and writes the fields of a [summary.Filter] as text.
package filters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// A FilterFlag is one field of a [Filter] as text.
type Flag struct {
	Name, Placeholder, Usage string

	holds  int
	isList bool
	values func(*summary.Filter) []string
	add    func(f *summary.Filter, value string) error
}

// What a flag's values are about.
const (
	aboutValue = iota // which only a dump can answer
	aboutName
	quotesName // and so is hidden by redaction
)

// FilterFlags has a row for each field of a Filter. Flags, descriptions,
// comparison, validation and redaction all come from it.
var Flags = []Flag{
	listFlag("match", "GLOB", "only names that match, as in SCAN MATCH", quotesName, func(f *summary.Filter) *[]string { return &f.Match }, anyText),
	listFlag("family", "NAME", "only the keys of this family, named as in the report", quotesName, func(f *summary.Filter) *[]string { return &f.Families }, anyText),
	listFlag("owner", "NAME", "only the keys of this owner in --owners, or (unowned)", quotesName, func(f *summary.Filter) *[]string { return &f.Owners }, anyText),
	listFlag("exclude", "GLOB", "leave out names that match", quotesName, func(f *summary.Filter) *[]string { return &f.Exclude }, anyText),
	listFlag("regex", "RE", "only names that match a regular expression", quotesName, func(f *summary.Filter) *[]string { return &f.Regex }, parseRegex),
	listFlag("type", "TYPE", "only this type, as TYPE names it", aboutValue, func(f *summary.Filter) *[]string { return &f.Types }, parseTypeName),
	listFlag("db", "N", "only this database", aboutName, func(f *summary.Filter) *[]int { return &f.DBs }, parseCount[int]),
	listFlag("slot", "A-B", "only these cluster slots, such as 0-5460 or 866", aboutName, func(f *summary.Filter) *[]summary.SlotRange { return &f.Slots }, parseSlots),
	singleFlag("min-memory", "SIZE", "only keys of at least this size, such as 10kb", func(f *summary.Filter) *int64 { return &f.MinMemory }, units.ParseSize, formatCount),
	singleFlag("min-elements", "N", "only keys with at least N elements", func(f *summary.Filter) *int64 { return &f.MinElements }, parseCount[int64], formatCount),
	singleFlag("min-idle", "AGE", "only keys that were unused for this long, such as 30d", func(f *summary.Filter) *int64 { return &f.MinIdle }, parseSeconds, units.Age),
	singleFlag("ttl", "STATE", "only keys whose TTL is none, live or expired", func(f *summary.Filter) *string { return &f.TTL }, parseTTL, strings.Clone),
	singleFlag("expires-within", "AGE", "only keys due to expire this soon after the save", func(f *summary.Filter) *int64 { return &f.ExpiresWithin }, parseWindow, units.Age),
}

func listFlag[T any](name, placeholder, usage string, holds int, field func(*summary.Filter) *[]T, parse func(string) (T, error)) Flag {
	values := func(f *summary.Filter) (texts []string) {
		for _, value := range *field(f) {
			texts = append(texts, fmt.Sprint(value))
		}
		return texts
	}
	add := func(f *summary.Filter, text string) error {
		value, err := parse(text)
		*field(f) = append(*field(f), value)
		return err
	}
	return Flag{name, placeholder, usage + "; repeatable", holds, true, values, add}
}

func singleFlag[T comparable](name, placeholder, usage string, field func(*summary.Filter) *T, parse func(string) (T, error), format func(T) string) Flag {
	values := func(f *summary.Filter) []string {
		if unset := *new(T); *field(f) == unset {
			return nil
		}
		return []string{format(*field(f))}
	}
	add := func(f *summary.Filter, text string) (err error) {
		*field(f), err = parse(text)
		return err
	}
	return Flag{name, placeholder, usage, aboutValue, false, values, add}
}

// Set applies one use of the flag. Commas separate values, except in names, which may hold them.
func (flag *Flag) Set(f *summary.Filter, text string) error {
	if flag.holds == quotesName || !flag.isList {
		return flag.add(f, text)
	}
	for item := range strings.SplitSeq(text, ",") {
		if err := flag.add(f, strings.TrimSpace(item)); err != nil {
			return err
		}
	}
	return nil
}

// Describe returns the flags that make this filter.
func Describe(f *summary.Filter) string {
	var words []string
	for _, flag := range Flags {
		for _, value := range flag.values(f) {
			word, _ := keyname.Argument(value)
			words = append(words, "--"+flag.Name, word)
		}
	}
	return strings.Join(words, " ")
}

// mostValues bounds a list, since those of two summaries are compared in pairs.
const mostValues = 4096

// Validate returns an error for a field that makes no sense.
func Validate(f *summary.Filter) error {
	for _, flag := range Flags {
		values := flag.values(f)
		if len(values) > mostValues {
			return fmt.Errorf("--%s: there may be at most %d", flag.Name, mostValues)
		}
		for _, value := range values {
			if err := flag.add(new(summary.Filter), value); err != nil {
				return fmt.Errorf("--%s: %w", flag.Name, err)
			}
		}
	}
	return nil
}

// rebuilt returns a valid filter with each flag's values replaced.
func rebuilt(f *summary.Filter, replace func(holds int, values []string) []string) *summary.Filter {
	rebuilt := new(summary.Filter)
	for _, flag := range Flags {
		for _, value := range replace(flag.holds, flag.values(f)) {
			_ = flag.add(rebuilt, value)
		}
	}
	return rebuilt
}

func only(f *summary.Filter, holding ...int) *summary.Filter {
	return rebuilt(f, func(holds int, values []string) []string {
		if !slices.Contains(holding, holds) {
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
	return rebuilt(f, func(holds int, values []string) []string {
		if holds == quotesName {
			return slices.Repeat([]string{standIn}, len(values))
		}
		return values
	})
}

// QuotesNames reports whether a filter holds text from key names.
func QuotesNames(f *summary.Filter) bool { return !only(f, quotesName).IsZero() }

// Differences names the fields in which two filters differ.
func Differences(a, b *summary.Filter) (names []string) {
	for _, flag := range Flags {
		if !lists.SameSet(flag.values(a), flag.values(b)) {
			names = append(names, flag.Name)
		}
	}
	return names
}
