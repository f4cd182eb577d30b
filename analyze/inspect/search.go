package inspect

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Options adjust a [Search].
type Options struct {
	DBs    []int // where to look; nil for every database
	Top    int   // the length of each list
	Values bool  // show the start of values
}

const (
	placesListed = 20
	nearListed   = 5
)

// A Search looks for one key in any number of dumps.
type Search struct {
	names   []string
	typed   []byte // the likeliest name
	options Options

	result Result
	rank   int // in names, of the key in result
	near   *shortlist.List[nearKey]
}

type nearKey struct {
	Place
	distance int
}

// NewSearch returns a search for the first of names, or failing that for the
// next, as [keyname.Candidates] lists them. There must be at least one.
func NewSearch(names []string, options Options) *Search {
	return &Search{
		names: names, typed: []byte(names[0]), options: options, rank: len(names),
		result: Result{Wanted: keyname.Text(names[0]), Others: []Place{}},
		near: shortlist.New(nearListed, func(a, b nearKey) int {
			return cmp.Or(a.distance-b.distance, cmp.Compare(a.Key, b.Key), a.DB-b.DB)
		}),
	}
}

// Scan reads a dump to its end, and returns what stopped it short, if anything.
func (s *Search) Scan(dump *analyze.Scanner, source string) error {
	scanner := (*scan.Handle)(dump).Scanner()
	source = keyname.UTF8(source)
	var (
		inside  *collector
		decoder *module.Decoder
		rank    int
		key     analyze.Key
		err     error
	)
	scanner.Select = func(e *parser.Entry) bool {
		rank = s.consider(e, source)
		return rank < s.rank
	}
	scanner.Watch = func(e *parser.Entry) parser.Visitor {
		if inside = newCollector(e, scanner.Info(), s.options); e.Type == parser.TypeModule {
			decoder = scanner.Model().NewDecoder()
			decoder.Thorough = true
			return decoder
		}
		return inside
	}
	for err = scanner.Next(&key); err == nil; err = scanner.Next(&key) {
		s.adopt(&key, inside, source)
		if s.rank = rank; key.Type == parser.TypeModule {
			s.result.Module, _ = decoder.Result()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// consider returns the key's rank among the names, and notes it if it is no better than the one in hand.
func (s *Search) consider(e *parser.Entry, source string) (rank int) {
	for rank < len(s.names) && s.names[rank] != string(e.Key) {
		rank++
	}
	switch {
	case rank == len(s.names):
		if s.result.Key == nil {
			s.noteIfNear(e, distance(s.typed, e.Key), source)
		}
	case s.options.DBs != nil && !slices.Contains(s.options.DBs, e.DB):
		s.noteIfNear(e, -1, source)
		return len(s.names)
	case rank >= s.rank:
		s.noteOther(Place{keyname.Text(e.Key), e.DB, e.Type.String(), source})
	}
	return rank
}

func (s *Search) noteIfNear(e *parser.Entry, distance int, source string) {
	if distance == notNear {
		return
	}
	if bar := s.near.Bar(); bar == nil || distance < bar.distance || distance == bar.distance && string(e.Key) < string(bar.Key) {
		s.near.Add(nearKey{Place{keyname.Text(e.Key), e.DB, e.Type.String(), source}, distance})
	}
}

func (s *Search) noteOther(place Place) {
	if s.result.OtherCount++; len(s.result.Others) < placesListed {
		s.result.Others = append(s.result.Others, place)
	}
}

func (s *Search) adopt(key *analyze.Key, inside *collector, source string) {
	r := &s.result
	if r.Key != nil {
		s.noteOther(Place{keyname.Text(r.Key.Name), int(r.Key.DB), r.Key.Type.String(), r.Key.Details().Source})
	}
	found := aggregate.FromSource(*key, source)
	r.Key, r.Contents = new(analyze.Key), inside.contents()
	if r.Key.CopyFrom(&found); inside.elements > 0 {
		r.Key.Largest = inside.longest
	}
}

// Result returns what was found in the dumps, which the caller lists so as to include any that it could not open.
func (s *Search) Result(dumps analyze.Scanned) *Result {
	result := s.result
	result.Sources, result.Complete, result.Near = dumps, dumps.Complete(), []Place{}
	if result.Key == nil {
		for _, near := range s.near.Sorted() {
			result.Near = append(result.Near, near.Place)
		}
	}
	return &result
}
