//go:build !purego

package bytemask

// markBlocks marks whole blocks of 16 bytes, and returns how much of text that was.
//
//go:noescape
func markBlocks(mask, text []byte, c byte) int
