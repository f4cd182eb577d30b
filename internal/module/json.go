package module

import (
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
