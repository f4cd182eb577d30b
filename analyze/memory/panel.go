package memory

import "github.com/rdblens/rdblens/parser"

// A Panel sizes each key under several models in one reading of it. It is not
// safe for concurrent use.
type Panel struct {
	sizers []*Sizer
	sizes  []Size
	fanOut fanOut
}

// NewPanel returns a Panel of the models.
func NewPanel(models []*Model) *Panel {
	p := &Panel{sizes: make([]Size, len(models))}
	for _, m := range models {
		p.sizers = append(p.sizers, NewSizer(m))
	}
	return p
}

// Watch returns the visitor that must see the key's value, or nil if none need.
func (p *Panel) Watch(e *parser.Entry) parser.Visitor {
	if e.Type == parser.TypeString {
		return nil
	}
	p.fanOut.all = p.fanOut.all[:0]
	for _, s := range p.sizers {
		p.fanOut.all = append(p.fanOut.all, s.begin(nil, e))
	}
	return &p.fanOut
}

// Sizes returns the key's size under each model, once its value has been read.
// They are valid until the next call.
func (p *Panel) Sizes(e *parser.Entry) []Size {
	for i, s := range p.sizers {
		s.finish(e, &p.sizes[i])
	}
	return p.sizes
}

// A fanOut passes on the calls that sizing needs.
type fanOut struct {
	parser.NopVisitor
	all      []parser.Visitor
	detailed []parser.Visitor // those that get the elements of this table or block
}

// Table gives elements to all if any needs them, since they then replace the lengths.
func (f *fanOut) Table(count int64) parser.Detail {
	detail := parser.NoElements
	for _, v := range f.all {
		detail = max(detail, v.Table(count))
	}
	f.detailed = append(f.detailed[:0], f.all...)
	return detail
}

func (f *fanOut) Block(block *parser.Block) parser.Detail {
	detail := parser.NoElements
	f.detailed = f.detailed[:0]
	for _, v := range f.all {
		if wanted := v.Block(block); wanted != parser.NoElements {
			detail, f.detailed = max(detail, wanted), append(f.detailed, v)
		}
	}
	return detail
}

func (f *fanOut) Element(e *parser.Element)     { tell(f.detailed, parser.Visitor.Element, e) }
func (f *fanOut) Lengths(lengths []int64)       { tell(f.all, parser.Visitor.Lengths, lengths) }
func (f *fanOut) Group(group *parser.Group)     { tell(f.all, parser.Visitor.Group, group) }
func (f *fanOut) Pending(entry *parser.Pending) { tell(f.all, parser.Visitor.Pending, entry) }
func (f *fanOut) Consumer(c *parser.Consumer)   { tell(f.all, parser.Visitor.Consumer, c) }
func (f *fanOut) Owns(id parser.StreamID)       { tell(f.all, parser.Visitor.Owns, id) }
func (f *fanOut) Producer(name []byte)          { tell(f.all, parser.Visitor.Producer, name) }

func (f *fanOut) Produced(message []byte, id parser.StreamID) {
	for _, v := range f.all {
		v.Produced(message, id)
	}
}

func tell[T any](visitors []parser.Visitor, method func(parser.Visitor, T), argument T) {
	for _, v := range visitors {
		method(v, argument)
	}
}
