//go:build !purego

package parser

import "golang.org/x/sys/cpu"

// decodeLZFFast is decodeLZF for the common operations. It stops at the first
// other, and lzfLongestOp bytes before the end of in, which must be that long.
//
//go:noescape
func decodeLZFFast(out []byte, end, goal int, in []byte) (used, newEnd int)

const hasFastLZF = true

// decodeLZFLanes advances all the lanes, until one has used its stored bytes,
// would pass its size, or comes to an invalid operation.
//
//go:noescape
func decodeLZFLanes(lanes *[lzfLanes]lzfLane)

var canExpandLanes = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// lzfTables spare the assembly all branches on the kind of an operation. They go by its first byte.
//
//nolint:unused // For the assembly.
type lzfTables struct {
	length   [256]uint64 // of the operation itself
	lowByte  [256]uint32 // for BEXTR: the byte that adds to distance
	distance [256]uint32 // a literal's comes to its size, so that it passes the checks on a copy
	longMask [256]uint32 // keeps the second byte of a long copy
	size     [256]uint32 // less that byte
}

//nolint:unused // For the assembly.
var lzfOperations = func() (t lzfTables) {
	for first := range uint32(256) {
		length, low, distance, size := uint32(2), uint32(1), first%32<<8+1, first>>5+2
		if first < 32 {
			length, low, distance, size = first+2, 0, 1, first+1
		} else if size == 9 {
			length, low, t.longMask[first] = 3, 2, 0xff
		}
		t.length[first], t.lowByte[first], t.distance[first], t.size[first] = uint64(length), 8<<8|8*low, distance, size
	}
	return t
}()
