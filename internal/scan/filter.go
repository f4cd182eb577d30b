package scan

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/parser"
)

type matcher struct {
	*summary.Filter
	match, exclude []*glob.Glob
	regex          []*regex
	families       []*glob.Glob // which cover Families, and turn most other names away cheaply
	namer          *pattern.Namer
	types          [parser.TypeCount]bool
}

// newMatcher takes a valid filter, and returns nil if it passes every key.
func newMatcher(settings *summary.Settings) *matcher {
	f := &settings.Filter
	if f.IsZero() {
		return nil
	}
	m := &matcher{Filter: f, match: compileGlobs(f.Match), exclude: compileGlobs(f.Exclude)}
	for _, family := range f.Families {
		m.families, m.namer = append(m.families, glob.Compile(pattern.AsGlob(family, settings.PatternOptions()))), settings.Naming.Namer()
	}
	for _, expression := range f.Regex {
		m.regex = append(m.regex, compileRegex(expression))
	}
	for _, name := range f.Types {
		typ, _ := summary.ParseType(name)
		m.types[typ] = true
	}
	return m
}

func compileGlobs(patterns []string) (globs []*glob.Glob) {
	for _, pattern := range patterns {
		globs = append(globs, glob.Compile(pattern))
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

// passesHead applies what can be decided before a value is read.
func (m *matcher) passesHead(db int, name []byte, typ parser.Type, hasExpiry bool) bool {
	return (len(m.Types) == 0 || m.types[typ]) &&
		(len(m.DBs) == 0 || slices.Contains(m.DBs, db)) &&
		(m.TTL == "" || hasExpiry != (m.TTL == summary.TTLNone)) &&
		(len(m.match) == 0 || matchesAny(m.match, name)) &&
		!matchesAny(m.exclude, name) &&
		(len(m.regex) == 0 || matchesAny(m.regex, name)) &&
		(m.namer == nil || matchesAny(m.families, name) && m.inFamily(name))
}

func (m *matcher) inFamily(name []byte) bool {
	family := m.namer.Family(name)
	return slices.ContainsFunc(m.Families, func(wanted string) bool { return wanted == string(family) })
}

// passesKey applies the rest.
func (m *matcher) passesKey(k *summary.Key, now summary.Time) bool {
	if k.Type == parser.TypeModule && len(m.Types) > 0 &&
		!slices.Contains(m.Types, k.Type.String()) && !slices.Contains(m.Types, k.TypeName()) {
		return false
	}
	return k.Memory >= m.MinMemory &&
		(m.MinElements == 0 || k.Elements >= m.MinElements) &&
		(m.TTL == "" || k.ExpiredAt(now) == (m.TTL == summary.TTLExpired))
}

// ByName returns the filter's test of databases and names, for keys that come
// from no dump, or nil if it passes them all. The test is not safe for concurrent use.
func ByName(settings *summary.Settings) func(db int, name []byte) bool {
	byName, f := *settings, &settings.Filter
	byName.Filter = summary.Filter{Match: f.Match, Families: f.Families, Exclude: f.Exclude, Regex: f.Regex, DBs: f.DBs}
	m := newMatcher(&byName)
	if m == nil {
		return nil
	}
	return func(db int, name []byte) bool { return m.passesHead(db, name, parser.TypeString, false) }
}
