// Package pattern groups key names into families.
//
// This file is a first version that knows only segments with digits. The full
// rules replace it whole: delete it, and adapt the few callers in package analyze.
package pattern

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/keyname"
)

const MaxShapes = 16384

type Options struct{ Globs []string }

type Namer struct {
	Options
	globs []*glob.Glob
	shape []byte
}

func NewNamer(options Options) *Namer {
	n := &Namer{Options: options}
	for _, text := range options.Globs {
		n.globs = append(n.globs, glob.Compile(text))
	}
	return n
}

func (n *Namer) Shape(name []byte) []byte {
	n.shape = n.shape[:0]
	for i, g := range n.globs {
		if g.Match(name) {
			return append(n.shape, n.Globs[i]...)
		}
	}
	for segment := range bytes.SplitSeq(name, []byte(":")) {
		if bytes.ContainsAny(segment, "0123456789") {
			segment = []byte("*")
		}
		n.shape = append(append(n.shape, segment...), ':')
	}
	return n.shape[:len(n.shape)-1]
}

type Stats[S any] interface {
	*S
	Merge(*S)
	Weight() int64
	Count() int64
}

type Row[S any] struct {
	Shape keyname.Bytes `json:"shape"`
	Stats S             `json:"stats"`
}

type Snapshot[S any] struct {
	Rows  []Row[S] `json:"rows"`
	Other S        `json:"other"`
}

type Table[S any, P Stats[S]] struct {
	namer *Namer
	rows  map[string]*S
	other S
}

func NewTable[S any, P Stats[S]](options Options) *Table[S, P] {
	return &Table[S, P]{namer: NewNamer(options), rows: map[string]*S{}}
}

func (t *Table[S, P]) Add(name []byte, _ int64) (*S, []byte, uint64) {
	shape := t.namer.Shape(name)
	return t.row(shape), shape, heavy.Hash(shape)
}

func (t *Table[S, P]) row(shape []byte) *S {
	row := t.rows[string(shape)]
	if row == nil {
		if len(t.rows) == MaxShapes {
			return &t.other
		}
		row = new(S)
		t.rows[string(shape)] = row
	}
	return row
}

func (t *Table[S, P]) Snapshot() Snapshot[S] {
	snapshot := Snapshot[S]{Rows: []Row[S]{}, Other: t.other}
	for _, shape := range slices.Sorted(maps.Keys(t.rows)) {
		snapshot.Rows = append(snapshot.Rows, Row[S]{keyname.Bytes(shape), *t.rows[shape]})
	}
	return snapshot
}

func (t *Table[S, P]) Absorb(snapshot Snapshot[S]) {
	for i := range snapshot.Rows {
		P(t.row([]byte(snapshot.Rows[i].Shape))).Merge(&snapshot.Rows[i].Stats)
	}
	P(&t.other).Merge(&snapshot.Other)
}

type Family[S any] struct {
	Pattern string
	Stats   S
	Missed  int64
}

type Families[S any] struct {
	Rows  []Family[S]
	Other S
	Bound int64
	Exact bool
	namer *Namer
}

func (t *Table[S, P]) Families() *Families[S] {
	f := &Families[S]{Other: t.other, Bound: P(&t.other).Weight(), Exact: P(&t.other).Count() == 0, namer: t.namer}
	for _, row := range t.Snapshot().Rows {
		f.Rows = append(f.Rows, Family[S]{Pattern: string(row.Shape), Stats: row.Stats})
	}
	slices.SortStableFunc(f.Rows, func(a, b Family[S]) int { return cmp.Compare(P(&b.Stats).Weight(), P(&a.Stats).Weight()) })
	return f
}

func (f *Families[S]) Of(shape string) string    { return shape }
func (f *Families[S]) OfName(name []byte) string { return string(f.namer.Shape(name)) }

func Align[S any, P Stats[S]](options Options, snapshots ...Snapshot[S]) (aligned []*Families[S]) {
	for _, snapshot := range snapshots {
		table := NewTable[S, P](options)
		table.Absorb(snapshot)
		aligned = append(aligned, table.Families())
	}
	return aligned
}

func AsGlob(family string) string { return strings.ReplaceAll(glob.Quote(family), `\*`, "*") }
