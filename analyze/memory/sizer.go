package memory

import "github.com/rdblens/rdblens/parser"

// Size is what one key costs.
type Size struct {
	Memory    int64 // what MEMORY USAGE key SAMPLES 0 says
	Allocated int64
	Encoding  Encoding
	// Rough marks a module's value, which counts as its size in the dump, or a
	// key to which a module has attached data of unknown size.
	Rough     bool
	FieldTTLs bool // some of its fields can expire
	Near      Near
}

// Near is zero unless a key is a table only because it is past one limit, by no
// more than that limit again. With Setting raised to Needs it would be packed,
// and its Memory would fall by Saving.
type Near struct {
	Setting       Setting
	Needs, Saving int64
}

// A Sizer sizes one key after another. It is not safe for concurrent use.
type Sizer struct {
	model      *Model
	collection collection
	list       list
	stream     stream
	array      array

	// The sizes of short strings met so far, by deadline, length of name and length of value.
	// Looking one up is quicker than the branches that lead to it, which are coin tosses.
	strings [2][64][64]knownString
}

type knownString struct {
	memory, allocated uint16
	encoding          Encoding
}

// NewSizer returns a Sizer for the model.
func NewSizer(m *Model) *Sizer {
	s := &Sizer{model: m}
	s.collection.arrays = new(growthCache)
	s.collection.model, s.list.model, s.stream.model, s.array.model = m, m, m, m
	return s
}

// Measure reads the value of the key that r.NextKey has just returned, and sizes the key.
func (s *Sizer) Measure(r *parser.Reader, e *parser.Entry, size *Size) error {
	if e.Type == parser.TypeString {
		if err := r.ReadValue(nil); err != nil {
			return err
		}
		s.SizeString(e, size)
		return nil
	}
	if err := r.ReadValue(s.begin(r, e)); err != nil {
		return err
	}
	s.finish(e, size)
	return nil
}

// SizeString sizes a string that has been read. Keys of one [parser.ShortForm] have one size.
func (s *Sizer) SizeString(e *parser.Entry, size *Size) {
	// Integers take the last two places: one for those that a server may share, one for the rest.
	const longest, intPlace = 61, 63
	if len(e.Key) > longest || e.Elements > longest || e.Metadata > 0 {
		s.model.sizeString(e, size)
		return
	}
	isInt, isShared := bit(e.IsInt), bit(uint64(e.Int) < s.model.sharedBelow(e))
	place := e.Elements + isInt*(intPlace-isShared-e.Elements)
	known := &s.strings[bit(e.HasExpiry)&1][len(e.Key)&63][place&63]
	if known.memory == 0 {
		s.model.sizeString(e, size)
		*known = knownString{uint16(size.Memory), uint16(size.Allocated), size.Encoding}
	}
	size.Memory, size.Allocated, size.Encoding = int64(known.memory), int64(known.allocated), known.encoding
	size.Rough, size.FieldTTLs, size.Near = false, false, Near{}
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// begin returns the visitor for a value. Given the Reader, it may tell that to
// stop giving elements.
func (s *Sizer) begin(r *parser.Reader, e *parser.Entry) parser.Visitor {
	switch e.Type {
	case parser.TypeSet, parser.TypeZSet, parser.TypeHash:
		s.collection.begin(r, e)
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
	default:
		return parser.NopVisitor{}
	}
}

func (s *Sizer) finish(e *parser.Entry, size *Size) {
	*size = Size{Rough: e.Metadata > 0}
	key := s.model.key(e)
	var value cost
	switch e.Type {
	case parser.TypeString:
		s.SizeString(e, size)
		return
	case parser.TypeSet, parser.TypeZSet, parser.TypeHash:
		value = s.collection.finish(key, size)
	case parser.TypeList:
		value, size.Encoding = s.list.finish(key)
	case parser.TypeStream:
		value, size.Encoding = s.stream.finish(), Stream
	case parser.TypeArray:
		value, size.Encoding = s.array.finish(), SlicedArray
	default:
		value, size.Rough = exact(e.Offset+e.Disk-e.ValueOffset), true
	}
	size.Memory, size.Allocated = key.reported+value.reported, key.real+value.real
}
