package export

import (
	"io"

	"github.com/rdblens/rdblens/parser"
)

// expandedBy returns the worker that checks a key's value. The first takes every value in which there is
// more to find than damage: scores, field deadlines, streams, arrays and modules.
func expandedBy(e *parser.Entry, workers int) int {
	if e.Type == parser.TypeZSet || e.Type > parser.TypeHash || e.Layout.HasFieldTTLs() {
		return 0
	}
	return int(e.Offset / stretchBytes % int64(workers))
}

// allBytes is embedded by the visitors that want every element whole.
type allBytes struct{ parser.NopVisitor }

func (allBytes) Table(int64) parser.Detail         { return parser.AllBytes }
func (allBytes) Block(*parser.Block) parser.Detail { return parser.AllBytes }

// An expander has the parser decode all of a value, so that any damage shows. It asks for the bytes
// of elements that stand alone, since the parser would otherwise skip those that are compressed.
type expander struct{ allBytes }

func (expander) String(int64) io.Writer { return io.Discard }

func (expander) Block(block *parser.Block) parser.Detail {
	if block.Format == parser.Bare {
		return parser.AllBytes
	}
	return parser.NoBytes
}
