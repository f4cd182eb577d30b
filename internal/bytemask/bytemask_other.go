//go:build !amd64 || purego

package bytemask

func markBlocks(_, _ []byte, _ byte) int { return 0 }
