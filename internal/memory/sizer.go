package memory

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// Size is what one key costs.
type Size struct {
	Memory    int64 // what MEMORY USAGE key SAMPLES 0 says
	Allocated int64
	Padding   int64 // what the system's jemalloc would add to Allocated
	Encoding  summary.Encoding
	// Rough marks a module's value that has no model, and so counts as its size
	// in the dump, or a key to which a module has attached data of unknown size.
	Rough     bool
	FieldTTLs bool // some of its fields can expire
	Packing   summary.Packing
}

// A Sizer sizes one key after another. It is not safe for concurrent use.
type Sizer struct {
	model      *Model
	collection collection
	list       list
	stream     stream
	array      array
	decoder    *module.Decoder // made for the first module value
	shared     module.Shared
	visitors   []parser.Visitor
}

// NewSizer returns a Sizer for the model.
func NewSizer(m *Model) *Sizer {
	s := &Sizer{model: m}
	s.collection.model, s.list.model, s.stream.model, s.array.model = m, m, m, m
	return s
}

// Measure reads the value of the key that r.NextKey has just returned, and sizes the key. Other visitors may watch.
func (s *Sizer) Measure(r *parser.Reader, e *parser.Entry, size *Size, others ...parser.Visitor) error {
	s.visitors = append(append(s.visitors[:0], others...), s.Begin(e))
	err := r.ReadValue(s.visitors...)
	if err == nil {
		s.Finish(e, size)
	}
	return err
}

// Begin returns the visitor that must see a key's value before [Sizer.Finish], or nil for a string.
func (s *Sizer) Begin(e *parser.Entry) parser.Visitor {
	switch e.Type {
	case parser.TypeSet, parser.TypeZSet, parser.TypeHash:
		s.collection.begin(e)
		return &s.collection
	case parser.TypeList:
		s.list.begin(e)
		return &s.list
	case parser.TypeStream:
		s.stream.begin()
		return &s.stream
	case parser.TypeArray:
		s.array.begin()
		return &s.array
	case parser.TypeModule:
		return s.beginModule(e)
	default:
		return nil
	}
}

// Finish sizes the key that was given to Begin, once its value has been read.
func (s *Sizer) Finish(e *parser.Entry, size *Size) {
	if e.Type == parser.TypeString {
		s.model.sizeString(e, size)
		return
	}
	*size = Size{Rough: e.Metadata > 0}
	key := s.model.key(e)
	var value cost
	switch e.Type {
	case parser.TypeSet, parser.TypeZSet, parser.TypeHash:
		value = s.collection.finish(e, key, size)
	case parser.TypeList:
		value, size.Encoding = s.list.finish(key)
	case parser.TypeStream:
		var rough bool
		value, rough = s.stream.finish()
		size.Encoding, size.Rough = summary.EncodingStream, size.Rough || rough
	case parser.TypeArray:
		value, size.Encoding = s.array.finish(), summary.EncodingSlicedArray
	default:
		value = s.finishModule(e, size)
	}
	total := key.plus(value)
	size.Memory, size.Allocated, size.Padding = total.reported, total.real, total.padding
}
