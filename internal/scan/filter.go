package scan

import (
	"regexp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/parser"
)

type matcher struct {
	*summary.Filter
	match, exclude []*glob.Glob
	regex          []*regexp.Regexp
	types          [parser.TypeCount]bool
}

// newMatcher takes a valid filter, and returns nil if it passes every key.
func newMatcher(f *summary.Filter) *matcher {
	if f.IsZero() {
		return nil
	}
	m := &matcher{Filter: f, match: compileGlobs(f.Match), exclude: compileGlobs(f.Exclude)}
	for _, expression := range f.Regex {
		m.regex = append(m.regex, regexp.MustCompile(expression))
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

// passesEntry applies what can be decided before a value is read.
func (m *matcher) passesEntry(e *parser.Entry) bool {
	return (len(m.Types) == 0 || m.types[e.Type]) &&
		(len(m.DBs) == 0 || slices.Contains(m.DBs, e.DB)) &&
		(m.TTL == "" || e.HasExpiry != (m.TTL == summary.TTLNone)) &&
		(len(m.match) == 0 || matchesAny(m.match, e.Key)) &&
		!matchesAny(m.exclude, e.Key) &&
		(len(m.regex) == 0 || matchesAny(m.regex, e.Key))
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
