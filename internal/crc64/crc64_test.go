package crc64

import (
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

const seed = 0x0123456789abcdef

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestUpdateGivesTheCatalogueCheckValue(t *testing.T) {
	assert.Equal(t, uint64(0xe9c6d914c4b8d9ca), Update(0, []byte("123456789")))
}

func TestUpdateAgreesWithTheStandardLibrary(t *testing.T) {
	data := noise(1<<20 + 201)
	want := ^crc64.Update(^uint64(seed), crc64.MakeTable(polynomial), data) // it inverts on the way in and out
	assert.Equal(t, want, updatePortable(seed, data))
	assert.Equal(t, want, Update(seed, data))
}

func TestEveryLengthAndAlignment(t *testing.T) {
	const longest, alignments = 1400, 64
	data := noise(longest + alignments)
	for start := range alignments {
		for n := range longest {
			p := data[start : start+n]
			if got, want := Update(seed, p), updatePortable(seed, p); got != want {
				t.Fatalf("%d bytes from %d: got %#x, want %#x", n, start, got, want)
			}
		}
	}
}

func TestUpdateDoesNotAllocate(t *testing.T) {
	data := noise(5000)
	assert.Zero(t, testing.AllocsPerRun(10, func() { Update(0, data) }))
}

func BenchmarkUpdate(b *testing.B) {
	for _, size := range []int{64, 256 << 10} {
		data := noise(size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				Update(seed, data)
			}
		})
	}
}
