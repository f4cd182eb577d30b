package heavy

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Slack is the capacity from which a short name is hashed and compared with no
// branch on its length, which is too random to predict.
const Slack = 32

type (
	padded = [Slack]byte
	mask   = [Slack / 8]uint64
)

// masks[n] keeps the first n bytes of a padded name.
var masks = func() (masks [Slack + 1]mask) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xff << (8 * (i % 8))
		}
	}
	return masks
}()

func word(name *padded, i int) uint64 { return binary.LittleEndian.Uint64(name[8*i:]) }

// Mix hashes two words into one.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f)
	return high ^ low
}

// half folds two words of a padded name into one.
func half(name *padded, keep *mask, i int) uint64 {
	return word(name, i)&keep[i] + bits.RotateLeft64(word(name, i+2)&keep[i+2]*0xd6e8feb86659fd93, 29)
}

// Hash returns the hash of a name that [Table.Add] uses. It is the same in every run.
func Hash(name []byte) uint64 {
	items := [1]Item{{End: uint32(len(name))}}
	HashAll(name, items[:])
	return items[0].Hash
}

// HashAll sets the Hash of each item to that of its part of text.
func HashAll(text []byte, items []Item) {
	text = text[:cap(text)]
	for i := range items {
		item := &items[i]
		start, size := uint(item.Start), uint(item.End-item.Start)
		if size > Slack || start+Slack > uint(len(text)) {
			item.Hash = hashUnpadded(text[item.Start:item.End])
			continue
		}
		name, keep := (*padded)(text[start:start+Slack]), &masks[size]
		item.Hash = Mix(half(name, keep, 0), half(name, keep, 1)+uint64(size))
	}
}

func hashUnpadded(name []byte) uint64 {
	if len(name) > Slack {
		return xxh3.Hash(name)
	}
	var copied padded
	return Hash(copied[:copy(copied[:], name)])
}
