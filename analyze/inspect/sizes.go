package inspect

import (
	"math/bits"

	"github.com/rdblens/rdblens/internal/records"
)

// A histogram counts elements by size, in classes that double.
type histogram struct {
	short [2 * records.ElementLength]int64 // by exact size, which takes one addition
	long  [64]SizeClass
}

func classOf(size int64) int { return bits.Len64(uint64(size)) }

func (h *histogram) add(size int64) {
	if uint64(size) < uint64(len(h.short)) {
		h.short[size]++
		return
	}
	class := &h.long[classOf(size)]
	class.Elements++
	class.Bytes += size
}

func (h *histogram) classes() (classes []SizeClass, bytes int64) {
	all := h.long
	for size, count := range h.short {
		class := &all[classOf(int64(size))]
		class.Elements += count
		class.Bytes += count * int64(size)
	}
	classes = []SizeClass{}
	for i, class := range all {
		if class.Elements > 0 {
			class.From, class.To = 1<<i>>1, 1<<i-1
			classes, bytes = append(classes, class), bytes+class.Bytes
		}
	}
	return classes, bytes
}
