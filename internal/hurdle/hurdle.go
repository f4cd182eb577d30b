// Package hurdle turns away keys that cannot enter a top list.
package hurdle

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rdblens/rdblens/internal/short"
)

// A Hurdle is the score and the start of the name that a key must beat to be
// kept. Whole families tie on size, and it turns nearly all of them away with
// no branch to mispredict. The zero value stops no key with a score over 0.
type Hurdle struct {
	Score int64
	lead  Lead
}

// A Lead is the first 16 bytes of a name, as a number.
type Lead struct{ high, low uint64 }

const leadSize = 16

// leadMasks[n] keeps the first n bytes of a lead.
var leadMasks = func() (masks [short.Size]Lead) {
	for n := range masks {
		mask := append(bytes.Repeat([]byte{0xff}, n), make([]byte, leadSize)...)
		masks[n] = Lead{binary.BigEndian.Uint64(mask), binary.BigEndian.Uint64(mask[8:])}
	}
	return masks
}()

// LeadOf takes the start of a name of the given size.
func LeadOf(start *[short.Size]byte, size int) Lead {
	mask := &leadMasks[uint(size|(short.Size-1-size)>>63)%short.Size] // min would compile to a branch
	return Lead{binary.BigEndian.Uint64(start[:]) & mask.high, binary.BigEndian.Uint64(start[8:]) & mask.low}
}

func Of(score int64, name []byte) Hurdle {
	var padded [short.Size]byte
	return Hurdle{score, LeadOf(&padded, copy(padded[:], name))}
}

// Lowest stops no key with that score or more.
func Lowest(score int64) Hurdle { return Hurdle{score, Lead{1<<64 - 1, 1<<64 - 1}} }

func (h *Hurdle) Stops(score int64, name Lead) bool {
	_, later := bits.Sub64(h.lead.low, name.low, 0)
	_, later = bits.Sub64(h.lead.high, name.high, later)
	return score-int64(later) < h.Score
}
