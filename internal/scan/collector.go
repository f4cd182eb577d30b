package scan

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// A Collector reduces the keys of a dump. Each worker adds a batch to a part of
// its own, and then waits its turn to merge that into the whole.
type Collector interface {
	// Part returns an empty part for one worker. It may overlap a Merge, so it
	// must read only what never changes.
	Part() Part
	// Merge follows each Add, one call at a time and in file order, while the
	// batch is still valid. So what it keeps does not depend on the workers.
	Merge(Part)
}

// A Part is one worker's share of a [Collector].
type Part interface {
	// Add runs side by side with that of other parts, so it is the place for the
	// work on each key. The batch is never empty.
	Add(*Batch)
}

// A Watcher is a [Part] that looks inside values as they are read. Even a huge
// value passes through it in flat memory.
type Watcher interface {
	// Watch appends the visitors, if any, that are to see a key's value.
	Watch([]parser.Visitor, *parser.Entry) []parser.Visitor
	// Watched follows if the key passes the filter, and so is the next in the
	// batch. A batch that turns out to lie past damage never comes to Add, so
	// keep what is seen here until then.
	Watched(*parser.Entry)
}

// A Sink is a [Collector] that takes every key. Arguments are valid only during the call.
type Sink struct {
	// Encode, if set, appends what it makes of a batch to dst. Calls may overlap.
	Encode func(dst []byte, keys []summary.Key) []byte
	// Take gets each batch in file order, with what Encode made of it.
	Take func(keys []summary.Key, encoded []byte)
}

type sinkPart struct {
	*Sink
	keys    []summary.Key
	encoded []byte
}

// Part implements [Collector].
func (s *Sink) Part() Part { return &sinkPart{Sink: s} }

func (p *sinkPart) Add(b *Batch) {
	if p.keys = b.Keys; p.Encode != nil {
		p.encoded = p.Encode(p.encoded[:0], b.Keys)
	}
}

// Merge implements [Collector].
func (s *Sink) Merge(part Part) {
	p := part.(*sinkPart)
	if s.Take(p.keys, p.encoded); cap(p.encoded) > 4*hugeName {
		p.encoded = nil
	}
}
