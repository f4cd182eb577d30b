package scan

import (
	"errors"
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
)

// A Sink takes every key of a dump, a batch at a time. Arguments are valid only during the call.
type Sink struct {
	// Encode, if set, appends what it makes of a batch to dst. Calls may overlap.
	Encode func(dst []byte, keys []summary.Key) []byte
	// Take gets each batch in file order, with what Encode made of it.
	Take func(keys []summary.Key, encoded []byte)
}

// A Lane takes every batch in file order, one call at a time.
type Lane func(*Batch)

// A Route is the way of each batch. The first step needs no order, so workers take it side by side.
type Route struct {
	Prepare func(*Batch)
	Lanes   []Lane
}

func (s Sink) route() Route {
	return Route{
		Prepare: func(b *Batch) {
			if b.listKeys(); s.Encode != nil {
				b.Room.Text = s.Encode(b.Room.Text[:0], b.Room.keys)
			}
		},
		Lanes: []Lane{func(b *Batch) { s.Take(b.Room.keys, b.Room.Text) }},
	}
}

// ErrStopped is what [Scanner.Run] returns after [Scanner.Stop].
var ErrStopped = errors.New("stopped before the end")

// Stop ends [Scanner.Run] early. A Sink may call it.
func (s *Scanner) Stop() { s.stopped.Store(true) }

// Run reads the rest of the dump into the Sink that newSink returns, which it
// calls once the model is known. It returns nil at the verified end of the dump.
func (s *Scanner) Run(parallel bool, newSink func() Sink) error {
	return s.RunRoute(parallel, func() Route { return newSink().route() })
}

func (s *Scanner) RunRoute(parallel bool, newRoute func() Route) error {
	if err := s.run(parallel, newRoute); err != io.EOF { //nolint:errorlint // Only io.EOF itself means a verified end.
		return err
	}
	return nil
}

func (s *Scanner) run(parallel bool, newRoute func() Route) error {
	b := new(Batch)
	b.Reset(s)
	err := b.fill(s, BatchKeys)
	if s.model == nil {
		return err
	}
	route := newRoute()
	if parallel && err == nil {
		return s.runParallel(b, route)
	}
	for {
		route.Prepare(b)
		for _, lane := range route.Lanes {
			lane(b)
		}
		if err != nil {
			return err
		}
		b.Reset(s)
		err = b.fill(s, BatchKeys)
	}
}
