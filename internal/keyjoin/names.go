package keyjoin

import (
	"encoding/binary"
	"math/bits"
	"sync"
	"sync/atomic"
)

const prefixBits = 8 // a slot's number takes one byte

// A prefixTable shortens names, which are most of the temporary file. Each slot keeps the first name whose first
// eight bytes hashed to it, and never changes. So a name always has the same id, and no other name has it:
//
//	database, number of bytes that it shares with its slot's name, [slot, unless that is 0], the other bytes
type prefixTable struct {
	slots [1 << prefixBits]prefixSlot
	mutex sync.Mutex // for filling a slot
}

// A prefixSlot takes 64 bytes, which is one line of the processor's cache.
type prefixSlot struct {
	size  atomic.Int64
	start [56]byte
}

func (t *prefixTable) fill(slot *prefixSlot, name []byte) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if slot.size.Load() == 0 {
		slot.size.Store(int64(copy(slot.start[:], name)))
	}
}

func (t *prefixTable) appendID(dst []byte, db int, name []byte) []byte {
	if dst = binary.AppendUvarint(dst, uint64(db)); len(name) >= 8 {
		number := binary.LittleEndian.Uint64(name) * 0x9e3779b97f4a7c15 >> (64 - prefixBits)
		slot := &t.slots[number]
		if slot.size.Load() == 0 {
			t.fill(slot, name)
		}
		if shared := commonPrefix(name, slot.start[:slot.size.Load()]); shared > 0 {
			return append(append(dst, byte(shared), byte(number)), name[shared:]...)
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
	*buffer = append(append((*buffer)[:0], t.slots[id[1]].start[:id[0]]...), id[2:]...)
	return int(number), *buffer
}
