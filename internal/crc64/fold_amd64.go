//go:build !purego

package crc64

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

const wideBlockSize = 16 * laneSize

var (
	canFold    = cpu.X86.HasPCLMULQDQ
	canFold256 = canFold && cpu.X86.HasAVX2 && cpuid.CPU.Has(cpuid.VPCLMULQDQ)
)

// foldBlocks256 folds crc and p, a positive multiple of wideBlockSize long, into one such block.
//
//go:noescape
func foldBlocks256(out *[wideBlockSize]byte, crc uint64, p []byte)

// updateWide is updateNarrow with wider registers.
func updateWide(crc uint64, p []byte) (uint64, []byte) {
	n := len(p) &^ (wideBlockSize - 1)
	if !canFold256 || n == 0 {
		return crc, p
	}
	var block [wideBlockSize]byte
	foldBlocks256(&block, crc, p[:n])
	crc, _ = updateNarrow(0, block[:])
	return crc, p[n:]
}
