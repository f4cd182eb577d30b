package memory

import "github.com/rdblens/rdblens/parser"

// A Builder sizes a key that is in no dump, as commands would build it: a string,
// or a list, set, sorted set or hash to which elements are added one by one.
type Builder struct {
	entry parser.Entry
	// Thousands may be open at once, so it holds only the parts of a Sizer that it needs.
	collection collection
	list       list
	visitor    parser.Visitor
}

// NewBuilder starts an empty key with the type and deadline of another.
func (m *Model) NewBuilder(name []byte, like *parser.Entry) *Builder {
	b := &Builder{entry: *like, collection: collection{model: m, grown: true}, list: list{model: m}}
	b.entry.Key, b.entry.Elements, b.entry.IsInt = name, 0, false
	switch like.Type {
	case parser.TypeString:
		b.visitor = parser.NopVisitor{}
	case parser.TypeList:
		b.entry.Layout, b.visitor = parser.LayoutListTable, &b.list
		b.list.begin(&b.entry)
	default:
		b.visitor = &b.collection
		b.collection.begin(&b.entry)
	}
	b.visitor.Table(0)
	return b
}

// Add adds an element, which must be a new one.
func (b *Builder) Add(element *parser.Element) { b.visitor.Element(element) }

// SetLength gives a string its length.
func (b *Builder) SetLength(bytes int64) { b.entry.Elements = bytes }

// Size returns what the key costs.
func (b *Builder) Size() (size Size) {
	sizer := Sizer{model: b.list.model, collection: b.collection, list: b.list}
	sizer.Finish(&b.entry, &size)
	return size
}
