//go:build !purego

package pattern

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rdblens/rdblens/internal/heavy"
)

const blockNames = 64

// A block is the windows of many names, laid out so that AVX-512 can apply the
// common rules to eight at once. A test holds it to the result of window.ids.
//
//nolint:unused // The assembly uses its fields.
type block struct {
	digit, upper, lower, hexLetter, dash, colon, at, joiner [blockNames]uint64

	span, ids [blockNames]uint64
	rare      [blockNames / 8]byte // a bit for each name that needs the full rules
}

//nolint:unused // For the assembly.
const (
	itemStart = unsafe.Offsetof(heavy.Item{}.Start)
	itemEnd   = unsafe.Offsetof(heavy.Item{}.End)
	itemSize  = unsafe.Sizeof(heavy.Item{})
)

// appendBlocks is AppendShapes for as many names as it can take, and returns how many.
func (n *Namer) appendBlocks(dst, text []byte, bounds []uint32, shapes []heavy.Item) (_ []byte, done int) {
	if !hasAVX512 || len(n.globs) > 0 || !slices.IsSorted(bounds) || int(bounds[len(shapes)]) > len(text) {
		return dst, 0
	}
	var b block
	for done < len(shapes) {
		count := min(blockNames, len(shapes)-done)
		names := bounds[done : done+count+1]
		classifyBlock(&b, text, names)
		findBlockIDs(&b, count)
		dst = slices.Grow(dst, 64*(count+1))
		dst = dst[:writeBlock(&b, dst, text, names, shapes[done:done+count])]
		for rare := binary.LittleEndian.Uint64(b.rare[:]) & span(0, count); rare != 0; rare &= rare - 1 {
			i := bits.TrailingZeros64(rare)
			dst = n.appendItem(dst, text[names[i]:names[i+1]], &shapes[done+i])
		}
		done += count
	}
	return dst, done
}

//go:noescape
func classifyBlock(b *block, text []byte, bounds []uint32)

//go:noescape
func findBlockIDs(b *block, names int)

//go:noescape
func writeBlock(b *block, out, text []byte, bounds []uint32, shapes []heavy.Item) int
