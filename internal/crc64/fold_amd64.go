//go:build !purego

package crc64

import "golang.org/x/sys/cpu"

const wideBlockSize = 16 * laneSize

var (
	canFold     = cpu.X86.HasPCLMULQDQ
	canFoldWide = canFold && cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPCLMULQDQ
)

// foldWideBlocks folds crc and p, a positive multiple of wideBlockSize long, into one such block.
//
//go:noescape
func foldWideBlocks(out *[wideBlockSize]byte, crc uint64, p []byte)

// updateWide is updateNarrow with 512-bit registers.
func updateWide(crc uint64, p []byte) (uint64, []byte) {
	n := len(p) &^ (wideBlockSize - 1)
	if !canFoldWide || n == 0 {
		return crc, p
	}
	var block [wideBlockSize]byte
	foldWideBlocks(&block, crc, p[:n])
	crc, _ = updateNarrow(0, block[:])
	return crc, p[n:]
}
