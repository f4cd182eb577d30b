package module

import (
	"math"
	"strconv"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

const (
	// JSONType is what TYPE says of a document.
	JSONType = "ReJSON-RL"
	// CBORVersion is the encoding version that holds CBOR. Earlier ones hold text.
	CBORVersion = 4

	// MaxDepth is the deepest nesting of a document that is decoded. The modules allow 128 by default.
	MaxDepth = 1000
)

// A Document is a value of RedisJSON or valkey-json: one string, of text or of CBOR.
type Document struct {
	Values int64  `json:"values"` // at all depths
	Depth  int    `json:"depth"`
	Paths  []Path `json:"paths,omitempty"` // the heaviest, if the Decoder is Thorough

	walker documentWalker
	sizer  documentSizer
}

// A documentVisitor is told the parts of a document in order.
type documentVisitor interface {
	// open starts an object or an array. The count is known in CBOR, and is otherwise 0.
	open(isObject bool, count int64)
	close()
	// packed is a whole array of numbers of one type. If it returns true, the array is visited as any other.
	packed(typ numberType, count int64) bool
	// text gives a string, or the name of a member, in parts of any size.
	text(part []byte, isName, isLast bool)
	number(*number)
	// literal gives null, true or false.
	literal(word string)
}

// A documentWalker reads documents of either encoding.
type documentWalker struct {
	cursor
	visitor documentVisitor
	number  number
	scratch []byte
}

func (w *documentWalker) walk(in *parser.ModuleData, v documentVisitor) {
	w.cursor, w.visitor = cursor{in: in}, v
	if in.OpenString(); in.Version == CBORVersion {
		w.cborValue(0)
	} else {
		w.textValue(0)
		w.skipSpace()
	}
	if w.more() {
		in.Reject()
	}
	if in.Version == 2 && in.Unsigned() != 0 {
		in.Skip(2) // of a search index
	}
}

func (doc *Document) read(d *Decoder) {
	doc.sizer.begin(d, doc)
	if !d.Thorough {
		doc.walker.walk(d.in, &doc.sizer)
		return
	}
	paths := pathFinder{documentSizer: &doc.sizer}
	doc.walker.walk(d.in, &paths)
	doc.Paths = paths.heaviest()
}

// Facts implements [Value].
func (doc *Document) Facts() []Fact {
	return []Fact{{"contents", units.Of(doc.Values, "value") + ", nested " + strconv.Itoa(doc.Depth) + " deep"}}
}

// A number is a float, or an integer that fits 64 bits with or without a sign.
type number struct {
	isFloat, negative bool
	magnitude         uint64 // of an integer, or the leading digits of a float's text
	exponent          int    // of ten, that goes with those digits
	text              []byte // if the document is text
	float             float64
}

func (n *number) setInt(value int64) {
	if *n = (number{negative: value < 0, magnitude: uint64(value)}); n.negative {
		n.magnitude = -n.magnitude
	}
}

// within reports whether an integer fits a signed one of so many bits.
func (n *number) within(bits int) bool {
	return n.magnitude < 1<<(bits-1) || n.negative && n.magnitude == 1<<(bits-1)
}

// loaded returns the size of a float as RedisJSON reads it, which may be off in the last bit.
func (n *number) loaded() float64 {
	switch {
	case n.text == nil:
		return math.Abs(n.float)
	case n.exponent < 0:
		return float64(n.magnitude) / math.Pow10(-n.exponent)
	}
	return float64(n.magnitude) * math.Pow10(n.exponent)
}

// A numberType is that of the items of an array that RedisJSON packs.
type numberType struct {
	class numberClass
	width int // bytes
}

type numberClass uint8

const (
	anyValue numberClass = iota // the array is not packed
	signed
	unsigned
	float
	brainFloat
)

var unpacked = numberType{anyValue, pointerSize}

// narrowestType returns the first type that holds a number.
func narrowestType(n *number) numberType {
	if n.isFloat {
		for _, t := range [...]numberType{{float, 2}, {brainFloat, 2}, {float, 4}} {
			if t.holds(n) {
				return t
			}
		}
		return numberType{float, 8}
	}
	for width := 1; ; width *= 2 {
		if n.within(8 * width) {
			return numberType{signed, width}
		}
		if t := (numberType{unsigned, width}); t.holds(n) {
			return t
		}
	}
}

func (t numberType) holds(n *number) bool {
	switch {
	case t.class == anyValue:
		return true
	case n.isFloat != (t.class >= float):
		return false
	case t.class == signed:
		return n.within(8 * t.width)
	case t.class == unsigned:
		return !n.negative && n.magnitude>>(8*t.width) == 0
	case t.width == 8:
		return true
	}
	x := n.loaded()
	single := math.Float32bits(float32(x))
	switch {
	case float64(float32(x)) != x:
		return false
	case t.class == brainFloat:
		return single&0xffff == 0
	case t.width == 2:
		const largest, smallest = 65504, 0x1p-24
		return x <= largest && single&0x1fff == 0 && x/smallest == math.Trunc(x/smallest)
	}
	return true
}

// widened returns the type that holds the numbers of two different ones.
func (t numberType) widened(other numberType) numberType {
	if t.class > other.class {
		t, other = other, t
	}
	switch {
	case t.class >= float:
		return numberType{float, max(t.width, other.width, 4)}
	case t.class == other.class:
		return numberType{t.class, max(t.width, other.width)}
	case t.class == signed && other.class == unsigned && other.width < 8:
		return numberType{signed, max(t.width, 2*other.width)}
	}
	return unpacked
}
