package analyze

import "github.com/rdblens/rdblens/parser"

// ByName returns the filter's test of databases and names, for keys that come
// from no dump, or nil if it passes them all. The test is not safe for concurrent use.
func (f *Filter) ByName() (func(db int, name []byte) bool, error) {
	m, err := (&Filter{Match: f.Match, Exclude: f.Exclude, Regex: f.Regex, DBs: f.DBs}).compile()
	if m == nil {
		return nil, err
	}
	entry := new(parser.Entry)
	return func(db int, name []byte) bool {
		entry.DB, entry.Key = db, name
		return m.passesEntry(entry)
	}, nil
}

// BeyondName returns the part of the filter that [Filter.ByName] leaves out, which only a dump can answer.
func (f *Filter) BeyondName() *Filter {
	return &Filter{Types: f.Types, MinMemory: f.MinMemory, MinElements: f.MinElements, TTL: f.TTL}
}
