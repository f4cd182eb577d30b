//go:build (amd64 || arm64) && !purego

package crc64

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func powerOfX(n int) uint64 {
	r := uint64(1) << 63
	for range n {
		r = timesX(r)
	}
	return r
}

func TestMultipliersArePowersOfX(t *testing.T) {
	for distance, got := range map[int]multiplier{16: by16, 128: by128, 256: by256} {
		assert.Equal(t, multiplier{powerOfX(8*distance + 63), powerOfX(8*distance - 1)}, got, distance)
	}
}

// Update would hide most of foldBlocks on a processor with the wide path.
func TestFoldBlocks(t *testing.T) {
	if !canFold {
		t.Skip("this processor has no carry-less multiplication")
	}
	data := noise(40 * blockSize)
	for n := blockSize; n <= len(data); n += blockSize {
		var lane [laneSize]byte
		foldBlocks(&lane, seed, data[:n])
		assert.Equal(t, updatePortable(seed, data[:n]), updatePortable(0, lane[:]), n)
	}
}
