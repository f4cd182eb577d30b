package digest

import (
	"math"

	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// Module implements [parser.ModuleVisitor]. Unless it knows a type's content, it hashes
// the items as the module saved them, which two copies of one value need not do alike.
func (h *Hasher) Module(data *parser.ModuleData) {
	if module.CanDigest(data) {
		if sum, whole := h.modules.Digest(data); whole {
			h.digest = Digest{Value: ReadSum(sum[:]), Basis: Content}
		}
		return
	}
	t := &h.text
	t.number(uint64(data.Version))
	for tag := data.Next(); tag != parser.ItemEnd; tag = data.Next() {
		switch t.number(uint64(tag)); tag {
		case parser.ItemUnsigned:
			t.number(data.Unsigned())
		case parser.ItemFloat:
			t.number(uint64(math.Float32bits(data.Float())))
		case parser.ItemDouble:
			t.number(math.Float64bits(data.Double()))
		case parser.ItemString:
			size, _ := data.OpenString()
			t.number(uint64(size))
			for piece := data.Piece(); len(piece) > 0; piece = data.Piece() {
				t.write(piece)
			}
		default: // no server writes it
			return
		}
	}
	h.digest = Digest{Value: t.sum(), Basis: Stored}
}
