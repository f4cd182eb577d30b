package records

// ElementLength is above every length in [Elements].
const ElementLength = 1 << 12

// Elements are many short elements of a table with no deadlines, or live stream
// entries with the same fields, that are decoded only on request. A parser.Visitor
// gets them, in place of calls to Element and StreamEntry, if it has the method
//
//	Batch(records.Elements[parser.Visitor, parser.Text])
//
// That is twice as quick for one that needs every length but the bytes of only a few.
type Elements[Visitor, Text any] interface {
	// Len returns the number of elements or entries.
	Len() int
	// Lengths returns those of each member, of each field and value in turn, or of each value of each entry.
	Lengths() []int64
	// Fields returns those of each stream entry.
	Fields() []Text
	// ScoreRange returns the lowest and highest score of a sorted set's elements.
	ScoreRange() (lowest, highest float64)
	// Visit makes the usual calls for one element or entry. It is quickest in ascending order.
	Visit(i int, visitor Visitor)
}

// A Quitter is a parser.Visitor that may need only the first elements of a table.
type Quitter interface {
	// OnlyLengths reports whether the rest may come through Lengths, which is much faster.
	OnlyLengths() bool
}
