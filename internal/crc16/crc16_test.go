package crc16

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSumsAgreeWithTheDefinitionOfTheCRC(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	text, bounds, want := []byte{}, []uint32{0}, []uint16{}
	for round := range 5000 {
		var crc uint16
		for range round % 250 {
			text = append(text, byte(random.Uint32()))
			crc ^= uint16(text[len(text)-1]) << 8
			for range 8 {
				crc = crc<<1 ^ 0x1021*(crc>>15)
			}
		}
		require.Equal(t, crc, Sum(text[bounds[round]:]))
		bounds, want = append(bounds, uint32(len(text))), append(want, crc)
	}
	got := make([]uint16, len(want))
	SumAll(got, text, bounds)
	assert.Equal(t, want, got)
}
