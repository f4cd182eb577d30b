package memory

import "github.com/rdblens/rdblens/parser"

// Size is what one key costs.
type Size struct {
	Memory    int64 // what MEMORY USAGE key SAMPLES 0 says
	Allocated int64
	Encoding  Encoding
	Rough     bool // the value has no model, and counts as its size in the dump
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
	parser.NopVisitor
	model *Model
}

// NewSizer returns a Sizer for the model.
func NewSizer(m *Model) *Sizer { return &Sizer{model: m} }

// Measure reads the value of the key that r.NextKey has just returned, and sizes the key.
func (s *Sizer) Measure(r *parser.Reader, e *parser.Entry, size *Size) error {
	if err := r.ReadValue(nil); err != nil {
		return err
	}
	if e.Layout == parser.LayoutString {
		c, encoding := s.model.stringKey(e)
		*size = Size{Memory: c.reported, Allocated: c.real, Encoding: encoding}
		return nil
	}
	c := s.model.key(e).plus(exact(e.Offset + e.Disk - e.ValueOffset))
	*size = Size{Memory: c.reported, Allocated: c.real, Rough: true}
	return nil
}
