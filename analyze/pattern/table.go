package pattern

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/keyname"
)

// ExactShapes is the number of distinct shapes up to which results are exact.
const ExactShapes = 8192

// Stats is a pointer to what the caller keeps for each shape.
type Stats[S any] interface {
	*S
	Merge(*S)
	Weight() int64
	Count() int64
}

// A Table counts shapes in bounded memory.
type Table[S any, P Stats[S]] struct {
	options Options
	namer   *Namer
	rows    map[string]*S
	other   S
}

// NewTable returns an empty table.
func NewTable[S any, P Stats[S]](options Options) *Table[S, P] {
	return &Table[S, P]{options: options, namer: NewNamer(options), rows: map[string]*S{}}
}

// Add returns the row that the caller must add the key to, its shape and a
// hash of that. They are valid until the next call.
func (t *Table[S, P]) Add(name []byte, _ int64) (stats *S, shape []byte, hash uint64) {
	shape = t.namer.Shape(name)
	return t.row(shape), shape, xxh3.Hash(shape)
}

func (t *Table[S, P]) row(shape []byte) *S {
	if stats := t.rows[string(shape)]; stats != nil {
		return stats
	}
	if len(t.rows) >= ExactShapes {
		return &t.other
	}
	stats := new(S)
	t.rows[string(shape)] = stats
	return stats
}

// A Snapshot is a Table as plain data.
type Snapshot[S any] struct {
	Globs []keyname.Bytes `json:"globs,omitempty"`
	Rows  []Row[S]        `json:"rows"`
	Other S               `json:"other"`
	Bound int64           `json:"bound"`
}

// A Row is one shape of a Snapshot.
type Row[S any] struct {
	Shape  keyname.Bytes `json:"shape"`
	Stats  S             `json:"stats"`
	Missed int64         `json:"missed,omitempty"`
}

// Snapshot returns the table's contents, sorted by shape.
func (t *Table[S, P]) Snapshot() Snapshot[S] {
	s := Snapshot[S]{Rows: []Row[S]{}, Other: t.other, Bound: P(&t.other).Weight()}
	for _, pattern := range t.options.Globs {
		s.Globs = append(s.Globs, keyname.Bytes(pattern))
	}
	for _, shape := range slices.Sorted(maps.Keys(t.rows)) {
		s.Rows = append(s.Rows, Row[S]{Shape: keyname.Bytes(shape), Stats: *t.rows[shape]})
	}
	return s
}

// Absorb adds a snapshot to the table.
func (t *Table[S, P]) Absorb(s Snapshot[S]) {
	for i := range s.Rows {
		P(t.row([]byte(s.Rows[i].Shape))).Merge(&s.Rows[i].Stats)
	}
	P(&t.other).Merge(&s.Other)
}

// A Family is the keys that share a pattern.
type Family[S any] struct {
	Pattern string
	Stats   S
	Missed  int64
}

// Families is the final grouping.
type Families[S any] struct {
	Rows  []Family[S]
	Other S
	Bound int64
	Exact bool

	namer  *Namer
	values map[string]int
}

// Families learns word-like ids and returns the families, heaviest first.
func (t *Table[S, P]) Families() *Families[S] { return Align[S, P](t.Snapshot())[0] }

// Of returns the family of a shape or of another grouping's pattern.
func (f *Families[S]) Of(shape string) string {
	for _, context := range contexts(shape) {
		if f.values[context] >= 64 {
			return context
		}
	}
	return shape
}

// OfName returns the family of a key.
func (f *Families[S]) OfName(name []byte) string { return f.Of(string(f.namer.Shape(name))) }

func contexts(shape string) (all []string) {
	segments := strings.Split(shape[:min(len(shape), 256)], ":")
	for i, segment := range segments {
		segments[i] = "*"
		all = append(all, strings.Join(segments, ":"))
		segments[i] = segment
	}
	return all
}

// Align groups several snapshots under the same family names.
func Align[S any, P Stats[S]](snapshots ...Snapshot[S]) []*Families[S] {
	values, seen := map[string]int{}, map[keyname.Bytes]bool{}
	for _, s := range snapshots {
		for _, row := range s.Rows {
			if !seen[row.Shape] {
				seen[row.Shape] = true
				for _, context := range contexts(string(row.Shape)) {
					values[context]++
				}
			}
		}
	}
	var all []*Families[S]
	for _, s := range snapshots {
		var options Options
		for _, pattern := range s.Globs {
			options.Globs = append(options.Globs, string(pattern))
		}
		f := &Families[S]{Other: s.Other, Bound: s.Bound, Exact: s.Bound == 0, namer: NewNamer(options), values: values}
		index := map[string]int{}
		for i := range s.Rows {
			pattern := f.Of(string(s.Rows[i].Shape))
			if _, ok := index[pattern]; !ok {
				index[pattern] = len(f.Rows)
				f.Rows = append(f.Rows, Family[S]{Pattern: pattern})
			}
			P(&f.Rows[index[pattern]].Stats).Merge(&s.Rows[i].Stats)
		}
		slices.SortFunc(f.Rows, func(a, b Family[S]) int {
			return cmp.Or(cmp.Compare(P(&b.Stats).Weight(), P(&a.Stats).Weight()), cmp.Compare(a.Pattern, b.Pattern))
		})
		all = append(all, f)
	}
	return all
}
