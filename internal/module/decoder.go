package module

import (
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// A Value is what a decoder has learnt of one value: a *[Document], *[Filter],
// *[CountMin], *[TopK], *[TDigest], *[Series] or *[VectorSet].
type Value interface {
	// Facts describes the value in words.
	Facts() []Fact
	// read replaces the value by the one in d.in, and tells d of its size.
	read(d *Decoder)
}

// A Fact is one line of a description.
type Fact struct{ Name, Text string }

// A dataType is a type that a module registers.
type dataType struct {
	name           string
	oldest, newest int // encoding versions
	element        string
	tinyElements   bool // its elements take a few bytes or none
	new            func() Value
}

var dataTypes = [...]dataType{
	{JSONType, 2, CBORVersion, "element", false, func() Value { return new(Document) }},
	{vectorSetType, 0, 0, "vector", false, func() Value { return new(VectorSet) }},
	{SeriesType, 2, 9, "sample", true, func() Value { return new(Series) }},
	{bloomType, 1, 4, "item", true, func() Value { return new(Filter) }},
	{"MBbloomCF", 4, 4, "item", true, func() Value { return new(Filter) }},
	{"CMSk-TYPE", 0, 0, "increment", true, func() Value { return new(CountMin) }},
	{"TopK-TYPE", 0, 0, "item", false, func() Value { return new(TopK) }},
	{"TDIS-TYPE", 0, 0, "observation", true, func() Value { return new(TDigest) }},
}

// typeIndex returns the row of a type in dataTypes, or -1.
func typeIndex(name string) int {
	return slices.IndexFunc(dataTypes[:], func(t dataType) bool { return t.name == name })
}

// IsKnown reports whether some encoding version of a type has a model.
func IsKnown(typeName string) bool { return typeIndex(typeName) >= 0 }

// HasTinyElements reports whether a type is a filter, sketch or series, which many elements do not make big.
func HasTinyElements(typeName string) bool {
	return IsKnown(typeName) && dataTypes[typeIndex(typeName)].tinyElements
}

// ElementNoun returns what the elements of a type are called.
func ElementNoun(typeName string) string {
	if i := typeIndex(typeName); i >= 0 {
		return dataTypes[i].element
	}
	return "element"
}

// Size is what a value costs.
type Size struct {
	Reported  int64 // its part of MEMORY USAGE
	Allocated Cost  // with its JSON strings, as if no other value had them too
	Elements  int64
}

// A Decoder is a [parser.ModuleVisitor] that reads one value after another.
// It is not safe for concurrent use.
type Decoder struct {
	parser.NopVisitor
	// Thorough, if set, also finds what the size does not need: a document's
	// heaviest paths, and what compressing a series would save.
	Thorough bool

	server Server
	values []Value // one of each type, to reuse
	tree   Tree    // with values
	text   []byte
	series seriesSizer

	// Of the value at hand.
	in     *parser.ModuleData
	key    []byte
	value  Value
	size   Size
	shared Shared
}

// NewDecoder returns a Decoder that sizes values for a server.
func NewDecoder(server Server) *Decoder {
	return &Decoder{server: server, values: make([]Value, len(dataTypes)), tree: server.Heap.NewTree(true)}
}

// Begin forgets the last value. The name of the key is borrowed until its value has been read.
func (d *Decoder) Begin(key []byte) {
	d.key, d.value, d.size = key, nil, Size{}
	d.shared.clear()
}

// Module implements [parser.ModuleVisitor].
func (d *Decoder) Module(in *parser.ModuleData) {
	if !isDecoded(in) {
		return
	}
	i := typeIndex(in.Type)
	if d.values[i] == nil {
		d.values[i] = dataTypes[i].new()
	}
	d.in = in
	d.allocate(moduleValueSize)
	if d.values[i].read(d); isWhole(in) {
		d.value = d.values[i]
	}
}

func isDecoded(in *parser.ModuleData) bool {
	i := typeIndex(in.Type)
	return i >= 0 && dataTypes[i].oldest <= in.Version && in.Version <= dataTypes[i].newest
}

func isWhole(in *parser.ModuleData) bool { return in.OK() && in.Next() == parser.ItemEnd && in.OK() }

// moduleValueSize is that of the struct between a key's object and the module's own data.
const moduleValueSize = 16

// Result returns the last value, which is valid until the next. It is nil if its type
// or encoding version is unknown, or if it is not laid out as that version should be.
func (d *Decoder) Result() (Value, Size) { return d.value, d.size }

// Shared returns what the last value may share with others.
func (d *Decoder) Shared() *Shared { return &d.shared }

// allocate counts one block, and returns its size class.
func (d *Decoder) allocate(bytes int64) int64 {
	block := d.server.block(bytes)
	d.size.Allocated.add(block)
	return block.Bytes
}

// readBlob reads a string that is loaded into a block of its own, and returns its length.
func (d *Decoder) readBlob() int64 {
	size, _ := d.in.OpenString()
	d.allocate(size)
	return size
}

// moduleString counts a RedisModuleString as it is loaded, and returns its bytes.
func (d *Decoder) moduleString(length int64, compressed bool) int64 {
	const objectSize, embeddedHeader, longestEmbedded = 16, 4, 44
	if length <= longestEmbedded && !compressed {
		return d.allocate(objectSize + embeddedHeader + length)
	}
	return d.allocate(objectSize) + d.allocate(d.server.Heap.StringSize(length))
}

// readCount reads a number that must be small enough to multiply and add without overflow.
func readCount(in *parser.ModuleData) int64 {
	n := in.Unsigned()
	if n > math.MaxUint32 {
		in.Reject()
		return 0
	}
	return int64(n)
}

// largestTotal keeps the sum of many keys' counters from overflowing.
const largestTotal = 1 << 48

// readTotal reads a counter, and caps it.
func readTotal(in *parser.ModuleData) int64 { return int64(min(in.Unsigned(), largestTotal)) }

// finite returns a number that JSON can hold.
func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

// appendStart appends the open string to dst, up to a length of dst.
func appendStart(dst []byte, in *parser.ModuleData, limit int) []byte {
	for len(dst) < limit {
		piece := in.Piece()
		if len(piece) == 0 {
			break
		}
		dst = append(dst, lists.Head(piece, limit-len(dst))...)
	}
	return dst
}
