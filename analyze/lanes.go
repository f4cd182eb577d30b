package analyze

import (
	"errors"
	"io"
)

// A Sink takes every key of a dump, a batch at a time. Arguments are valid only during the call.
type Sink struct {
	// Encode, if set, appends what it makes of a batch to dst. Calls may overlap.
	Encode func(dst []byte, keys []Key) []byte
	// Take gets each batch in file order, with what Encode made of it.
	Take func(keys []Key, encoded []byte)
}

// A lane takes every batch in file order, one call at a time.
type lane func(*batch)

// A route is the way of each batch. The first step needs no order, so workers take it side by side.
type route struct {
	prepare func(*batch)
	lanes   []lane
}

func (s Sink) route() route {
	return route{
		prepare: func(b *batch) {
			if b.listKeys(); s.Encode != nil {
				b.room.text = s.Encode(b.room.text[:0], b.room.keys)
			}
		},
		lanes: []lane{func(b *batch) { s.Take(b.room.keys, b.room.text) }},
	}
}

// ErrStopped is what [Scanner.Run] returns after [Scanner.Stop].
var ErrStopped = errors.New("stopped before the end")

// Stop ends [Scanner.Run] early. A Sink may call it.
func (s *Scanner) Stop() { s.stopped.Store(true) }

// Run reads the rest of the dump into the Sink that newSink returns, which it
// calls once the model is known. It returns nil at the verified end of the dump.
func (s *Scanner) Run(parallel bool, newSink func() Sink) error {
	return s.runRoute(parallel, func() route { return newSink().route() })
}

func (s *Scanner) runRoute(parallel bool, newRoute func() route) error {
	if err := s.run(parallel, newRoute); err != io.EOF { //nolint:errorlint // Only io.EOF itself means a verified end.
		return err
	}
	return nil
}

func (s *Scanner) run(parallel bool, newRoute func() route) error {
	b := new(batch)
	b.reset(s)
	err := b.fill(s, batchKeys)
	if s.model == nil {
		return err
	}
	route := newRoute()
	if parallel && err == nil {
		return s.runParallel(b, route)
	}
	for {
		route.prepare(b)
		for _, lane := range route.lanes {
			lane(b)
		}
		if err != nil {
			return err
		}
		b.reset(s)
		err = b.fill(s, batchKeys)
	}
}
