package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// A Filter chooses keys. A key must pass every field that is set, and passes a
// list by matching any one item. The zero value passes all keys.
type Filter struct {
	Match         []string    `json:"match,omitempty"`    // globs, as in SCAN MATCH
	Families      []string    `json:"families,omitempty"` // exact names, by Settings.Naming
	Owners        []string    `json:"owners,omitempty"`   // exact names, by Settings.Owners
	Exclude       []string    `json:"exclude,omitempty"`
	Regex         []string    `json:"regex,omitempty"`
	Types         []string    `json:"types,omitempty"` // as TYPE names them, or "module" for any module's
	DBs           []int       `json:"dbs,omitempty"`
	Slots         []SlotRange `json:"slots,omitempty"`
	MinMemory     int64       `json:"min_memory,omitempty"`
	MinElements   int64       `json:"min_elements,omitempty"`
	MinIdle       int64       `json:"min_idle_s,omitempty"`
	TTL           string      `json:"ttl,omitempty"`
	ExpiresWithin int64       `json:"expires_within_s,omitempty"` // of the save; a key that has expired does not pass
}

// The values of Filter.TTL.
const (
	TTLNone    = "none"
	TTLLive    = "live"
	TTLExpired = "expired"
)

// A SlotRange is the cluster slots from First to Last, both included.
type SlotRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// A FilterFlag is one field of a [Filter] as text.
type FilterFlag struct {
	Name, Placeholder, Usage string

	holds  int
	isList bool
	values func(*Filter) []string
	add    func(f *Filter, value string) error
}

// What a flag's values are about.
const (
	aboutValue = iota // which only a dump can answer
	aboutName
	quotesName // and so is hidden by redaction
)

// FilterFlags has a row for each field of a Filter. Flags, descriptions,
// comparison, validation and redaction all come from it.
var FilterFlags = []FilterFlag{
	listFlag("match", "GLOB", "only names that match, as in SCAN MATCH", quotesName, func(f *Filter) *[]string { return &f.Match }, anyText),
	listFlag("family", "NAME", "only the keys of this family, named as in the report", quotesName, func(f *Filter) *[]string { return &f.Families }, anyText),
	listFlag("owner", "NAME", "only the keys of this owner in --owners, or (unowned)", quotesName, func(f *Filter) *[]string { return &f.Owners }, anyText),
	listFlag("exclude", "GLOB", "leave out names that match", quotesName, func(f *Filter) *[]string { return &f.Exclude }, anyText),
	listFlag("regex", "RE", "only names that match a regular expression", quotesName, func(f *Filter) *[]string { return &f.Regex }, parseRegex),
	listFlag("type", "TYPE", "only this type, as TYPE names it", aboutValue, func(f *Filter) *[]string { return &f.Types }, parseTypeName),
	listFlag("db", "N", "only this database", aboutName, func(f *Filter) *[]int { return &f.DBs }, parseCount[int]),
	listFlag("slot", "A-B", "only these cluster slots, such as 0-5460 or 866", aboutName, func(f *Filter) *[]SlotRange { return &f.Slots }, parseSlots),
	singleFlag("min-memory", "SIZE", "only keys of at least this size, such as 10kb", func(f *Filter) *int64 { return &f.MinMemory }, units.ParseSize, formatCount),
	singleFlag("min-elements", "N", "only keys with at least N elements", func(f *Filter) *int64 { return &f.MinElements }, parseCount[int64], formatCount),
	singleFlag("min-idle", "AGE", "only keys that were unused for this long, such as 30d", func(f *Filter) *int64 { return &f.MinIdle }, parseSeconds, units.Age),
	singleFlag("ttl", "STATE", "only keys whose TTL is none, live or expired", func(f *Filter) *string { return &f.TTL }, parseTTL, strings.Clone),
	singleFlag("expires-within", "AGE", "only keys due to expire this soon after the save", func(f *Filter) *int64 { return &f.ExpiresWithin }, parseWindow, units.Age),
}

func listFlag[T any](name, placeholder, usage string, holds int, field func(*Filter) *[]T, parse func(string) (T, error)) FilterFlag {
	values := func(f *Filter) (texts []string) {
		for _, value := range *field(f) {
			texts = append(texts, fmt.Sprint(value))
		}
		return texts
	}
	add := func(f *Filter, text string) error {
		value, err := parse(text)
		*field(f) = append(*field(f), value)
		return err
	}
	return FilterFlag{name, placeholder, usage + "; repeatable", holds, true, values, add}
}

func singleFlag[T comparable](name, placeholder, usage string, field func(*Filter) *T, parse func(string) (T, error), format func(T) string) FilterFlag {
	values := func(f *Filter) []string {
		if unset := *new(T); *field(f) == unset {
			return nil
		}
		return []string{format(*field(f))}
	}
	add := func(f *Filter, text string) (err error) {
		*field(f), err = parse(text)
		return err
	}
	return FilterFlag{name, placeholder, usage, aboutValue, false, values, add}
}

// Set applies one use of the flag. Commas separate values, except in names, which may hold them.
func (flag *FilterFlag) Set(f *Filter, text string) error {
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

// IsZero reports whether the filter passes every key.
func (f *Filter) IsZero() bool { return f.String() == "" }

// String returns the flags that make this filter.
func (f *Filter) String() string {
	var words []string
	for _, flag := range FilterFlags {
		for _, value := range flag.values(f) {
			word, _ := keyname.Argument(value)
			words = append(words, "--"+flag.Name, word)
		}
	}
	return strings.Join(words, " ")
}

// validate returns an error for a field that makes no sense.
func (f *Filter) validate() error {
	for _, flag := range FilterFlags {
		values := flag.values(f)
		if len(values) > mostNamed {
			return fmt.Errorf("--%s: there may be at most %d", flag.Name, mostNamed)
		}
		for _, value := range values {
			if err := flag.add(new(Filter), value); err != nil {
				return fmt.Errorf("--%s: %w", flag.Name, err)
			}
		}
	}
	return nil
}

// rebuilt returns a valid filter with each flag's values replaced.
func (f *Filter) rebuilt(replace func(holds int, values []string) []string) *Filter {
	rebuilt := new(Filter)
	for _, flag := range FilterFlags {
		for _, value := range replace(flag.holds, flag.values(f)) {
			_ = flag.add(rebuilt, value)
		}
	}
	return rebuilt
}

func (f *Filter) only(holding ...int) *Filter {
	return f.rebuilt(func(holds int, values []string) []string {
		if !slices.Contains(holding, holds) {
			return nil
		}
		return values
	})
}

// ByName returns the part of the filter that a key's name and database answer.
func (f *Filter) ByName() *Filter { return f.only(aboutName, quotesName) }

// BeyondName returns the rest, which only a dump can answer.
func (f *Filter) BeyondName() *Filter { return f.only(aboutValue) }

// Hiding returns the filter with a stand-in for each value that holds text from key names.
func (f *Filter) Hiding(standIn string) *Filter {
	return f.rebuilt(func(holds int, values []string) []string {
		if holds == quotesName {
			return slices.Repeat([]string{standIn}, len(values))
		}
		return values
	})
}
