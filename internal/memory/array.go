package memory

import "github.com/rdblens/rdblens/parser"

// An array of Redis 8.8 keeps each range of indexes in a slice: a short sorted
// list, or a window of pointers. A flat directory points to the slices until
// their numbers grow too high, and then a list of fixed blocks does.
const (
	arraySize      = 80
	sliceSize      = 32
	leastWindow    = 8
	leastSparse    = 4
	blockSlices    = 2048
	blockEntrySize = 24
)

// An array sizes an array from its elements, whose indexes ascend.
type array struct {
	parser.NopVisitor
	model *Model
	total cost

	blocks      int64
	slice       uint64 // the number of the open slice
	count       int64  // of its elements
	first, last uint64
}

func (a *array) begin() { *a = array{model: a.model, total: exact(arraySize)} }

func (a *array) Table(int64) parser.Detail { return parser.NoBytes }

func (a *array) Element(e *parser.Element) {
	if slice := e.Index / uint64(max(a.model.config.ArraySlice, 1)); a.count == 0 || slice != a.slice {
		if a.count == 0 || slice/blockSlices != a.slice/blockSlices {
			a.blocks++
		}
		a.closeSlice()
		a.slice, a.first = slice, e.Index
	}
	a.count, a.last = a.count+1, max(e.Index, a.first)
	if e.Tag == parser.ArrayString { // other values fit in the pointer
		header := int64(2)
		if e.Name.Len >= 1<<15 {
			header = 8
		}
		a.total.add(a.model.block(header + e.Name.Len))
	}
}

func (a *array) closeSlice() {
	switch sparse := a.model.config.ArraySparse; {
	case a.count == 0:
	case a.count <= sparse:
		room := min(powerOfTwo(max(a.count, leastSparse)), sparse)
		a.total.add(a.model.block(sliceSize + (2*room+7)&^7 + pointerSize*room))
	default:
		a.total.add(a.model.block(sliceSize + pointerSize*powerOfTwo(max(int64(a.last-a.first)+1, leastWindow))))
	}
	a.count = 0
}

func (a *array) finish() cost {
	a.closeSlice()
	if a.slice < blockSlices {
		return a.total.plus(a.model.block(pointerSize * powerOfTwo(int64(a.slice)+1)))
	}
	return a.total.plus(exact(a.blocks * blockSlices * pointerSize)).plus(a.model.block(blockEntrySize * powerOfTwo(max(a.blocks, 4))))
}
