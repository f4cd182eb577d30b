package export

import (
	"io"

	"github.com/rdblens/rdblens/parser"
)

// expandedBy returns a key's worker. Only a plain value, which can show nothing but damage, leaves the first.
func expandedBy(e *parser.Entry, workers int) int {
	if e.Type == parser.TypeZSet || e.Type > parser.TypeHash || e.Layout.HasFieldTTLs() {
		return 0
	}
	return int(e.Offset / stretchBytes % int64(workers))
}

// An expander has the parser decode all of a value.
type expander struct{ parser.NopVisitor }

func (expander) String(int64) io.Writer { return io.Discard }

// Table asks for the bytes, since compressed ones are otherwise not expanded.
func (expander) Table(int64) parser.Detail { return parser.AllBytes }

func (expander) Block(block *parser.Block) parser.Detail {
	if block.Format == parser.Bare {
		return parser.AllBytes
	}
	return parser.NoBytes
}
