package keyjoin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/digest"
	"github.com/rdblens/rdblens/internal/spill"
)

// mostJoined is the size of a bucket beyond which it is divided further. Tests lower it.
var mostJoined = 8 << 20

const (
	splitBits = 4
	lastBit   = 30 // a bucket that is still too large here holds one huge or much repeated name, and cannot be split
)

// A Join reads buckets of a [Store] to which nothing more is added. Each goroutine takes its own.
type Join struct {
	// Ordered has the names of a bucket come in order of their [HashOf], as the buckets do.
	Ordered bool
	// Visit gets each name with the keys that each side has under it, which are more than one only
	// where shards repeat a name. Its arguments are valid until it returns.
	Visit func(db int, name []byte, sides *[2][]Key) error

	store        *Store
	records      []byte
	entries      []entry
	slots        []int32 // the position of a name's first entry, plus 1
	firsts       []int32
	sides        [2][]Key
	name, fields []byte
}

type entry struct {
	hash   uint64 // of its id; for ordering, of its name
	offset int
	next   int32 // the position of another entry of this name, or 0
}

// NewJoin returns a Join with no Visit yet.
func (s *Store) NewJoin() *Join { return &Join{store: s} }

// Run visits the names of one of the [Buckets].
func (j *Join) Run(bucket int) error { return j.run(j.store.buckets.Reader(bucket), bucketBits) }

func (j *Join) run(bucket *io.SectionReader, usedBits int) error {
	size := int(bucket.Size())
	if size > mostJoined && usedBits < lastBit {
		return j.split(bucket, usedBits)
	}
	if size > cap(j.records) {
		j.records = make([]byte, size+size/16) // the next is about as large
	}
	j.records = j.records[:size]
	if _, err := io.ReadFull(bucket, j.records); err != nil {
		return err
	}
	j.group()
	if j.Ordered {
		for _, first := range j.firsts {
			j.entries[first].hash = j.hashOf(j.idOf(first)).Hi
		}
		slices.SortFunc(j.firsts, j.compare)
	}
	for _, first := range j.firsts {
		if err := j.visit(first); err != nil {
			return err
		}
	}
	return nil
}

// split divides a bucket by the next bits of the hashes, and runs each part.
func (j *Join) split(bucket *io.SectionReader, usedBits int) error {
	var parts spill.Buckets
	defer parts.Close()
	src := bufio.NewReaderSize(bucket, 64<<10)
	for left := int(bucket.Size()); left > 0; left -= len(j.records) {
		size, err := binary.ReadUvarint(src)
		if err != nil {
			return err
		}
		head := binary.AppendUvarint(j.records[:0], size)
		j.records = slices.Grow(head, int(size))[:len(head)+int(size)]
		if _, err := io.ReadFull(src, j.records[len(head):]); err != nil {
			return err
		}
		id, _ := j.at(0)
		parts.Append(int(j.hashOf(id).Hi<<usedBits>>(64-splitBits)), j.records)
	}
	err := parts.Err()
	for i := 0; i < 1<<splitBits && err == nil; i++ {
		err = j.run(parts.Reader(i), usedBits+splitBits)
	}
	return err
}

func (j *Join) at(offset int) (id, key []byte) {
	record, _ := cutSized(j.records[offset:])
	return cutSized(record)
}

func (j *Join) idOf(position int32) []byte {
	id, _ := j.at(j.entries[position].offset)
	return id
}

func (j *Join) hashOf(id []byte) Hash { return HashOf(j.store.prefixes.expand(id, &j.name)) }

// group chains the records of each name, and lists the first of each.
func (j *Join) group() {
	j.entries, j.firsts = j.entries[:0], j.firsts[:0]
	for rest := j.records; len(rest) > 0; {
		record, after := cutSized(rest)
		id, _ := cutSized(record)
		j.entries, rest = append(j.entries, entry{hash: xxh3.Hash(id), offset: len(j.records) - len(rest)}), after
	}
	size := 1 << bits.Len(uint(len(j.entries)*3/2))
	j.slots = slices.Grow(j.slots[:0], size)[:size]
	clear(j.slots)
	for i := range int32(len(j.entries)) {
		e := &j.entries[i]
		for slot := int(e.hash) & (size - 1); ; slot = (slot + 1) & (size - 1) {
			first := j.slots[slot] - 1
			if first < 0 {
				j.slots[slot], j.firsts = i+1, append(j.firsts, i)
				break
			}
			if other := &j.entries[first]; other.hash == e.hash && bytes.Equal(j.idOf(first), j.idOf(i)) {
				e.next, other.next = other.next, i
				break
			}
		}
	}
}

func (j *Join) compare(a, b int32) int {
	if order := cmp.Compare(j.entries[a].hash, j.entries[b].hash); order != 0 {
		return order
	}
	return cmp.Compare(j.hashOf(j.idOf(a)).Lo, j.hashOf(j.idOf(b)).Lo)
}

func (j *Join) visit(position int32) error {
	var id, encoded []byte
	var key Key
	j.sides[0], j.sides[1] = j.sides[0][:0], j.sides[1][:0]
	for more := true; more; more = position != 0 {
		id, encoded = j.at(j.entries[position].offset)
		if key.decode(encoded); j.store.dumps[key.dump].counted {
			side := &j.sides[j.store.dumps[key.dump].side]
			*side = append(*side, key)
		}
		position = j.entries[position].next
	}
	if len(j.sides[0])+len(j.sides[1]) == 0 {
		return nil
	}
	db, name := j.store.prefixes.expand(id, &j.name)
	return j.Visit(db, name, &j.sides)
}

// Expire takes the fields that were due by a time out of a key's digest, and reports whether that leaves none.
func (j *Join) Expire(k *Key, dueByMs int64) (emptied bool, err error) {
	if k.fields == 0 {
		return false, nil
	}
	src, left := j.store.buckets.Reader(fieldBucket), k.Elements
	for k.fields != 0 {
		var head [pieceHeader]byte
		if _, err := src.ReadAt(head[:], k.fields-1); err != nil {
			return false, err
		}
		size := int(binary.LittleEndian.Uint32(head[8:]))
		j.fields = slices.Grow(j.fields[:0], size)[:size]
		if _, err := src.ReadAt(j.fields, k.fields-1+pieceHeader); err != nil {
			return false, err
		}
		for encoded := range slices.Chunk(j.fields, digest.FieldSize) {
			if field := digest.ReadField(encoded); field.ExpiresMs <= dueByMs {
				k.Digest.Remove(field)
				left--
			}
		}
		k.fields = int64(binary.LittleEndian.Uint64(head[:]))
	}
	return left == 0, nil
}
