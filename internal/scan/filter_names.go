package scan

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// ByName returns the filter's test of databases and names, for keys that come
// from no dump, or nil if it passes them all. The test is not safe for concurrent use.
func ByName(f *summary.Filter) func(db int, name []byte) bool {
	m := newMatcher(&summary.Filter{Match: f.Match, Exclude: f.Exclude, Regex: f.Regex, DBs: f.DBs})
	if m == nil {
		return nil
	}
	entry := new(parser.Entry)
	return func(db int, name []byte) bool {
		entry.DB, entry.Key = db, name
		return m.passesEntry(entry)
	}
}
