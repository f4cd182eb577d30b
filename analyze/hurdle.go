package analyze

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rdblens/rdblens/internal/short"
)

// A hurdle is the score and the start of the name that a key must beat to be
// kept. Whole families tie on size, and it turns nearly all of them away with
// no branch to mispredict. The zero value stops no key with a score over 0.
type hurdle struct {
	score int64
	lead  lead
}

// A lead is the first 16 bytes of a name, as a number.
type lead struct{ high, low uint64 }

const leadSize = 16

// leadMasks[n] keeps the first n bytes of a lead.
var leadMasks = func() (masks [short.Size]lead) {
	for n := range masks {
		mask := append(bytes.Repeat([]byte{0xff}, n), make([]byte, leadSize)...)
		masks[n] = lead{binary.BigEndian.Uint64(mask), binary.BigEndian.Uint64(mask[8:])}
	}
	return masks
}()

// leadOf takes the start of a name of the given size.
func leadOf(start *[short.Size]byte, size int) lead {
	mask := &leadMasks[uint(size|(short.Size-1-size)>>63)%short.Size] // min would compile to a branch
	return lead{binary.BigEndian.Uint64(start[:]) & mask.high, binary.BigEndian.Uint64(start[8:]) & mask.low}
}

func hurdleOf(score int64, name []byte) hurdle {
	var padded [short.Size]byte
	return hurdle{score, leadOf(&padded, copy(padded[:], name))}
}

// lowestHurdle stops no key with that score or more.
func lowestHurdle(score int64) hurdle { return hurdle{score, lead{1<<64 - 1, 1<<64 - 1}} }

func (h *hurdle) stops(score int64, name lead) bool {
	_, later := bits.Sub64(h.lead.low, name.low, 0)
	_, later = bits.Sub64(h.lead.high, name.high, later)
	return score-int64(later) < h.score
}
