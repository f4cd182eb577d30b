package analyze

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A Filter chooses keys. A key must pass every field that is set, and passes a
// list by matching any one item. The zero value passes all keys.
type Filter struct {
	Match       []keyname.Bytes `json:"match,omitempty"` // globs, as in SCAN MATCH
	Exclude     []keyname.Bytes `json:"exclude,omitempty"`
	Regex       []string        `json:"regex,omitempty"`
	Types       []string        `json:"types,omitempty"` // as TYPE names them, or "module" for any module's
	DBs         []int           `json:"dbs,omitempty"`
	MinMemory   int64           `json:"min_memory,omitempty"`
	MinElements int64           `json:"min_elements,omitempty"`
	TTL         string          `json:"ttl,omitempty"`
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

type matcher struct {
	*Filter
	match, exclude []*glob.Glob
	regex          []*regexp.Regexp
	types          [parser.TypeCount]bool
}

// compile returns nil for a filter that passes every key.
func (f *Filter) compile() (*matcher, error) {
	if f.IsZero() {
		return nil, nil
	}
	m := &matcher{Filter: f, match: compileGlobs(f.Match), exclude: compileGlobs(f.Exclude)}
	for _, expression := range f.Regex {
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return nil, fmt.Errorf("--regex: %w", err)
		}
		m.regex = append(m.regex, compiled)
	}
	for _, name := range f.Types {
		typ, known := ParseType(name)
		if !known {
			return nil, fmt.Errorf("--type: %q is none of string, list, set, zset, hash, stream, array, module, "+
				"or a module's own type such as ReJSON-RL", name)
		}
		m.types[typ] = true
	}
	if !slices.Contains([]string{"", TTLNone, TTLLive, TTLExpired}, f.TTL) {
		return nil, fmt.Errorf("--ttl: %q is none of none, live, expired", f.TTL)
	}
	return m, nil
}

func compileGlobs(patterns []keyname.Bytes) (globs []*glob.Glob) {
	for _, pattern := range patterns {
		globs = append(globs, glob.Compile(string(pattern)))
	}
	return globs
}

func matchesAny[M interface{ Match([]byte) bool }](matchers []M, name []byte) bool {
	for _, m := range matchers {
		if m.Match(name) {
			return true
		}
	}
	return false
}

// passesEntry applies what can be decided before a value is read.
func (m *matcher) passesEntry(e *parser.Entry) bool {
	return (len(m.Types) == 0 || m.types[e.Type]) &&
		(len(m.DBs) == 0 || slices.Contains(m.DBs, e.DB)) &&
		(m.TTL == "" || e.HasExpiry != (m.TTL == TTLNone)) &&
		(len(m.match) == 0 || matchesAny(m.match, e.Key)) &&
		!matchesAny(m.exclude, e.Key) &&
		(len(m.regex) == 0 || matchesAny(m.regex, e.Key))
}

// passesKey applies the rest.
func (m *matcher) passesKey(k *Key, now Time) bool {
	if k.Type == parser.TypeModule && len(m.Types) > 0 &&
		!slices.Contains(m.Types, k.Type.String()) && !slices.Contains(m.Types, k.TypeName()) {
		return false
	}
	return k.Memory >= m.MinMemory &&
		(m.MinElements == 0 || k.Elements >= m.MinElements) &&
		(m.TTL == "" || k.ExpiredAt(now) == (m.TTL == TTLExpired))
}
