//go:build !purego

package pattern

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachInstructionSetAgreesWithPortableCode(t *testing.T) {
	defer func(was bool) { hasAVX512 = was }(hasAVX512)
	random := rand.New(rand.NewPCG(8, 9))
	for _, hasAVX512 = range []bool{hasAVX512, false} {
		for round := range 5000 {
			text := make([]byte, round%(windowBytes+1))
			for i := range text {
				text[i] = byte(random.Uint32())
			}
			got, want, ids := window{length: len(text)}, window{length: len(text)}, random.Uint64()&span(0, len(text))
			got.load(text)
			want.loadPortable(text)
			var gotShape, wantShape [writeRoom]byte
			require.Equal(t, wantShape[:want.writePortable(&wantShape, ids)], gotShape[:got.write(&gotShape, ids)])
			got.text = want.text // may differ past the end
			require.Equal(t, want, got)
		}
	}
}
