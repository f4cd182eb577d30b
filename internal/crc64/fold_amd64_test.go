//go:build !purego

package crc64

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Update would hide this path on a processor with AVX-512.
func TestFoldBlocks256(t *testing.T) {
	if !canFold256 {
		t.Skip("this processor has no wide carry-less multiplication")
	}
	data := noise(20 * wideBlockSize)
	for n := wideBlockSize; n <= len(data); n += wideBlockSize {
		var block [wideBlockSize]byte
		foldBlocks256(&block, seed, data[:n])
		assert.Equal(t, updatePortable(seed, data[:n]), updatePortable(0, block[:]), n)
	}
}
