package scan

import "github.com/rdblens/rdblens/parser"

// A Rereader is a [Part] that looks inside a few values with [Batch.Reread].
type Rereader interface {
	// WatchOnce may append visitors for a value that cannot be read again, such
	// as a huge one. If the key passes the filter, it is alone in the next batch.
	WatchOnce([]parser.Visitor, *parser.Entry) []parser.Visitor
}

// Reread opens key i again for its value to be read, unless that went to
// [Rereader.WatchOnce]. It is for [Part.Add] alone.
func (b *Batch) Reread(i int) (r *parser.Reader, e *parser.Entry, ok bool) {
	w := b.worker
	if !w.hasRun {
		return nil, nil, false
	}
	if w.matcher != nil {
		i = int(w.passed[i])
	}
	r, e = w.runs.Open(i)
	return r, e, true
}
