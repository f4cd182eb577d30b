package memory

import "github.com/rdblens/rdblens/parser"

// A Draft sizes a key that is in no dump, as commands would build it: a string,
// or a list, set, sorted set or hash to which elements are added one by one.
type Draft struct {
	entry   parser.Entry
	sizer   Sizer
	visitor parser.Visitor
}

// NewDraft starts an empty key with the type and deadline of another.
func (m *Model) NewDraft(name []byte, like *parser.Entry) *Draft {
	d := &Draft{entry: *like, sizer: Sizer{model: m}}
	d.entry.Key, d.entry.Elements, d.entry.IsInt = name, 0, false
	if like.Type == parser.TypeList {
		d.entry.Layout = parser.LayoutListTable
	}
	d.sizer.list.model = m
	d.sizer.collection.model, d.sizer.collection.grown = m, true
	d.visitor = d.sizer.begin(nil, &d.entry)
	d.visitor.Table(0)
	return d
}

// Add adds an element, which must be a new one.
func (d *Draft) Add(element *parser.Element) { d.visitor.Element(element) }

// SetLength gives a string its length.
func (d *Draft) SetLength(bytes int64) { d.entry.Elements = bytes }

// Size returns what the key costs.
func (d *Draft) Size() (size Size) {
	d.sizer.finish(&d.entry, &size)
	return size
}
