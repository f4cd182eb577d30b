package bytemask

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryLengthAndByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 5000 {
		c, text := byte(round), make([]byte, round%71)
		want := make([]byte, (len(text)+7)/8)
		for i := range text {
			if text[i] = c ^ []byte{0, 0, 1, 0x80, 0xff}[random.IntN(5)]; text[i] == c {
				want[i/8] |= 1 << (i % 8)
			}
		}
		for _, mark := range []func(mask, text []byte, c byte){Mark, markPortable} {
			got := make([]byte, len(want))
			mark(got, text, c)
			mark(got, text, c^0x40) // which is nowhere
			require.Equal(t, want, got)
		}
	}
}
