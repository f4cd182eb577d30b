//go:build !purego

package parser

// decodeLZFFast is decodeLZF for the common operations. It stops at the first
// other, and lzfLongestOp bytes before the end of in, which must be that long.
//
//go:noescape
func decodeLZFFast(out []byte, end, goal int, in []byte) (used, newEnd int)

const hasFastLZF = true
