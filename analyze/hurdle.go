package analyze

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A hurdle is the score and the start of the name that a key must beat to be
// kept. Whole families tie on size, and it turns nearly all of them away with
// no branch to mispredict. The zero value stops no key with a score of 0 or more.
type hurdle struct {
	score int64
	lead  lead
}

// A lead is the first 16 bytes of a name, inverted, so that an earlier name has the higher.
type lead struct{ high, low uint64 }

const leadSize = 16

// leadMasks[n] keeps the first n bytes of a lead. Longer names take the last,
// by arithmetic, since min would compile to a branch.
var leadMasks = func() (masks [2 * leadSize]lead) {
	for n := range masks {
		mask := append(bytes.Repeat([]byte{0xff}, n), make([]byte, leadSize)...)
		masks[n] = lead{binary.BigEndian.Uint64(mask), binary.BigEndian.Uint64(mask[8:])}
	}
	return masks
}()

// leadOf needs a name with a capacity of leadSize, as those of a batch have.
func leadOf(name []byte) lead {
	start, mask := (*[leadSize]byte)(name[:leadSize]), &leadMasks[(len(name)|(leadSize-1-len(name))>>63)&(2*leadSize-1)]
	return lead{^(binary.BigEndian.Uint64(start[:]) & mask.high), ^(binary.BigEndian.Uint64(start[8:]) & mask.low)}
}

func hurdleOf(score int64, name []byte) hurdle {
	var padded [leadSize]byte
	return hurdle{score, leadOf(padded[:copy(padded[:], name)])}
}

func (h *hurdle) stops(score int64, name lead) bool {
	_, borrow := bits.Sub64(name.low, h.lead.low, 0)
	_, borrow = bits.Sub64(name.high, h.lead.high, borrow)
	return score-int64(borrow) < h.score
}
