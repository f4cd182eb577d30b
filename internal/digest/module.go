package digest

import (
	"math"

	"github.com/rdblens/rdblens/parser"
)

// Module implements [parser.ModuleVisitor]. It hashes the items as the module
// saved them, which two copies of one value need not do alike.
func (h *Hasher) Module(data *parser.ModuleData) {
	t := &h.text
	t.number(uint64(data.Version))
	for tag := data.Next(); tag != parser.ItemEnd; tag = data.Next() {
		switch t.number(uint64(tag)); tag {
		case parser.ItemUnsigned:
			t.number(data.Unsigned())
		case parser.ItemDouble:
			t.number(math.Float64bits(data.Double()))
		case parser.ItemString:
			size, _ := data.OpenString()
			t.number(uint64(size))
			for piece := data.Piece(); len(piece) > 0; piece = data.Piece() {
				t.write(piece)
			}
		default: // ModuleData cannot read it
			return
		}
	}
	h.digest = Digest{Value: t.sum(), Basis: Stored}
}
