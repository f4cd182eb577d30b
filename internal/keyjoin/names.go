package keyjoin

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/rdblens/rdblens/internal/lists"
)

const prefixBits = 12

// A prefixTable shortens names, which are most of the temporary file. Each slot keeps the first name whose first
// eight bytes hashed to it, and never changes. So a name always has the same id, and no other name has it:
//
//	database, number of bytes that it shares with its slot's name, [slot, unless that is 0], the other bytes
type prefixTable [1 << prefixBits]atomic.Pointer[[]byte]

func (t *prefixTable) appendID(dst []byte, db int, name []byte) []byte {
	if dst = binary.AppendUvarint(dst, uint64(db)); len(name) >= 8 {
		slot := binary.LittleEndian.Uint64(name) * 0x9e3779b97f4a7c15 >> (64 - prefixBits)
		if t[slot].Load() == nil {
			t[slot].CompareAndSwap(nil, new(append([]byte{}, lists.Head(name, math.MaxUint8)...)))
		}
		if shared := commonPrefix(name, *t[slot].Load()); shared > 0 {
			return append(append(dst, byte(shared), byte(slot), byte(slot>>8)), name[shared:]...)
		}
	}
	return append(append(dst, 0), name...)
}

// commonPrefix compares whole words, so it may stop up to seven bytes short.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= min(len(a), len(b)); n += 8 {
		if differ := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	return n
}

// expand returns the database and name of an id. The name may be in buffer, which it overwrites.
func (t *prefixTable) expand(id []byte, buffer *[]byte) (db int, name []byte) {
	number, n := binary.Uvarint(id)
	if id = id[n:]; id[0] == 0 {
		return int(number), id[1:]
	}
	*buffer = append(append((*buffer)[:0], (*t[binary.LittleEndian.Uint16(id[1:])].Load())[:id[0]]...), id[3:]...)
	return int(number), *buffer
}
