package heavy

import (
	"encoding/binary"
	"math/bits"
)

// Names are hashed in whole blocks, since their lengths are too random to branch on.
const blockBytes = 32

// blockMasks[n] keeps the first n bytes of a block.
var blockMasks = func() (masks [blockBytes + 1][blockBytes / 8]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xff << (8 * (i % 8))
		}
	}
	return masks
}()

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// Mix hashes two words into one.
func Mix(a, b uint64) uint64 { return fold(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f) }

func mixBlock(hash uint64, block *[blockBytes]byte, keep *[blockBytes / 8]uint64) uint64 {
	le := binary.LittleEndian
	return fold(le.Uint64(block[0:])&keep[0]^0x9e3779b97f4a7c15, le.Uint64(block[8:])&keep[1]^hash) +
		fold(le.Uint64(block[16:])&keep[2]^0xd6e8feb86659fd93, le.Uint64(block[24:])&keep[3]^hash)
}

func seed(size uint) uint64 { return uint64(size+1) * 0xc2b2ae3d27d4eb4f }

// Hash returns the hash by which a name is known. It is the same in every run.
func Hash(name []byte) uint64 {
	hash := seed(uint(len(name)))
	for ; len(name) > blockBytes; name = name[blockBytes:] {
		hash = mixBlock(hash, (*[blockBytes]byte)(name), &blockMasks[blockBytes])
	}
	if cap(name) < blockBytes {
		var padded [blockBytes]byte
		return mixBlock(hash, &padded, &blockMasks[copy(padded[:], name)])
	}
	return mixBlock(hash, (*[blockBytes]byte)(name[:blockBytes]), &blockMasks[len(name)])
}

// HashAll sets the Hash of each item to that of its part of text.
func HashAll(text []byte, items []Item) {
	text, long := text[:cap(text)], uint(0)
	for i := range items {
		item := &items[i]
		at, size := uint(item.Start), uint(item.End-item.Start)
		if size > 2*blockBytes || at+2*blockBytes > uint(len(text)) {
			item.Hash = Hash(text[item.Start:item.End])
			continue
		}
		// This is Hash for two blocks, without the cost of calls.
		le, hash, first := binary.LittleEndian, seed(size), min(size, blockBytes)
		blocks, keep := (*[2 * blockBytes]byte)(text[at:at+2*blockBytes]), &blockMasks[first]
		hash = fold(le.Uint64(blocks[0:])&keep[0]^0x9e3779b97f4a7c15, le.Uint64(blocks[8:])&keep[1]^hash) +
			fold(le.Uint64(blocks[16:])&keep[2]^0xd6e8feb86659fd93, le.Uint64(blocks[24:])&keep[3]^hash)
		if long |= size - first; long != 0 { // after one long name, which comes next cannot be predicted
			keep = &blockMasks[size-first]
			both := fold(le.Uint64(blocks[32:])&keep[0]^0x9e3779b97f4a7c15, le.Uint64(blocks[40:])&keep[1]^hash) +
				fold(le.Uint64(blocks[48:])&keep[2]^0xd6e8feb86659fd93, le.Uint64(blocks[56:])&keep[3]^hash)
			hash ^= (hash ^ both) & uint64(int64(first-size)>>63)
		}
		item.Hash = hash
	}
}
