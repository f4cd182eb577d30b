package heavy

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Slack is the capacity from which a short name is hashed and compared with no
// branch on its length, which is too random to predict.
const Slack = 32

// masks[n] keeps the first n bytes of four words.
var masks = func() (masks [Slack + 1][4]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xff << (8 * (i % 8))
		}
	}
	return masks
}()

func word(padded *[Slack]byte, i int) uint64 { return binary.LittleEndian.Uint64(padded[8*i:]) }

// Mix hashes two words into one.
func Mix(a, b uint64) uint64 {
	a, b = a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f
	high, low := bits.Mul64(a, b)
	return high ^ low + a - b
}

// Hash returns the hash of a name that [Table.Add] uses. It is the same in every run.
func Hash(name []byte) uint64 {
	if len(name) > Slack {
		return xxh3.Hash(name)
	}
	if cap(name) < Slack {
		name = append(make([]byte, 0, Slack), name...)
	}
	p, mask := (*[Slack]byte)(name[:Slack]), &masks[len(name)]
	return Mix(Mix(word(p, 0)&mask[0], word(p, 1)&mask[1])+uint64(len(name)), Mix(word(p, 2)&mask[2], word(p, 3)&mask[3]))
}

// Equal reports whether two names are the same.
func Equal(a, b []byte) bool {
	if len(a) != len(b) || len(a) > Slack || cap(a) < Slack || cap(b) < Slack {
		return string(a) == string(b)
	}
	p, q, mask := (*[Slack]byte)(a[:Slack]), (*[Slack]byte)(b[:Slack]), &masks[len(a)]
	return (word(p, 0)^word(q, 0))&mask[0]|(word(p, 1)^word(q, 1))&mask[1]|
		(word(p, 2)^word(q, 2))&mask[2]|(word(p, 3)^word(q, 3))&mask[3] == 0
}
