package summary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A Filter chooses keys. A key must pass every field that is set, and passes a
// list by matching any one item. The zero value passes all keys.
type Filter struct {
	Match       []string `json:"match,omitempty"`    // globs, as in SCAN MATCH
	Families    []string `json:"families,omitempty"` // exact names, by Settings.Naming
	Exclude     []string `json:"exclude,omitempty"`
	Regex       []string `json:"regex,omitempty"`
	Types       []string `json:"types,omitempty"` // as TYPE names them, or "module" for any module's
	DBs         []int    `json:"dbs,omitempty"`
	MinMemory   int64    `json:"min_memory,omitempty"`
	MinElements int64    `json:"min_elements,omitempty"`
	TTL         string   `json:"ttl,omitempty"`
}

// The values of Filter.TTL.
const (
	TTLNone    = "none"
	TTLLive    = "live"
	TTLExpired = "expired"
)

// IsZero reports whether the filter passes every key.
func (f *Filter) IsZero() bool { return f.String() == "" }

// String returns the flags that make this filter.
func (f *Filter) String() string {
	var words []string
	add := func(flag string, value any) {
		word, _ := keyname.Argument(fmt.Sprint(value))
		words = append(words, "--"+flag, word)
	}
	for _, glob := range f.Match {
		add("match", glob)
	}
	for _, family := range f.Families {
		add("family", family)
	}
	for _, glob := range f.Exclude {
		add("exclude", glob)
	}
	for _, expression := range f.Regex {
		add("regex", expression)
	}
	for _, name := range f.Types {
		add("type", name)
	}
	for _, db := range f.DBs {
		add("db", db)
	}
	if f.MinMemory > 0 {
		add("min-memory", f.MinMemory)
	}
	if f.MinElements > 0 {
		add("min-elements", f.MinElements)
	}
	if f.TTL != "" {
		add("ttl", f.TTL)
	}
	return strings.Join(words, " ")
}

// ParseType returns the type that TYPE calls name. A module's type has a name
// of nine letters, digits, dashes or underscores.
func ParseType(name string) (parser.Type, bool) {
	for typ := range parser.Type(parser.TypeCount) {
		if name == typ.String() {
			return typ, true
		}
	}
	if slices.Contains([]string{"sortedset", "hashtable", "quicklist"}, strings.ToLower(name)) {
		return 0, false // slips that happen to have nine letters
	}
	const moduleAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	return parser.TypeModule, name == "cron" || len(name) == 9 && strings.Trim(name, moduleAlphabet) == ""
}

// Validate returns an error for a field that makes no sense.
func (f *Filter) Validate() error {
	for _, expression := range f.Regex {
		if _, err := regexp.Compile(expression); err != nil {
			return fmt.Errorf("--regex: %w", err)
		}
	}
	for _, name := range f.Types {
		if _, known := ParseType(name); !known {
			return fmt.Errorf("--type: %q is none of string, list, set, zset, hash, stream, array, module, "+
				"or a module's own type such as ReJSON-RL", name)
		}
	}
	if !slices.Contains([]string{"", TTLNone, TTLLive, TTLExpired}, f.TTL) {
		return fmt.Errorf("--ttl: %q is none of none, live, expired", f.TTL)
	}
	return nil
}

// BeyondName returns the part of the filter that [Filter.ByName] leaves out, which only a dump can answer.
func (f *Filter) BeyondName() *Filter {
	return &Filter{Types: f.Types, MinMemory: f.MinMemory, MinElements: f.MinElements, TTL: f.TTL}
}
