package keyjoin

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/digest"
	"github.com/rdblens/rdblens/parser"
)

// A record is one key of one dump, with its numbers as varints:
//
//	size of the rest, size of the id, id from a prefixTable
//	dump, flags, hash of the value, elements
//	[deadline], [hash of the state, place of the fields], [name of the module's type]
//
// The flags hold the type, the digest's basis, and which parts in brackets are there.
const (
	typeBits    = 7
	basisShift  = 3
	hasDeadline = 1 << 5
	hasState    = 1 << 6
)

// A Key is what one dump holds under a name.
type Key struct {
	Digest    digest.Digest
	Type      parser.Type
	Module    []byte // the name of its type
	Elements  int64  // or parser.Absent
	HasExpiry bool
	ExpiresMs int64

	dump   int
	fields int64 // where its fields with deadlines are, or 0
}

// TypeName returns what TYPE says of the key.
func (k *Key) TypeName() string {
	if len(k.Module) > 0 {
		return string(k.Module)
	}
	return k.Type.String()
}

// A Hash identifies a database and a name.
type Hash = xxh3.Uint128

// HashOf returns the hash by whose Hi and Lo a [Join] orders names.
func HashOf(db int, name []byte) Hash {
	hash := xxh3.Hash128(name)
	hash.Hi ^= uint64(db) * 0x9e3779b97f4a7c15
	return hash
}

// appendKey appends what follows the id of a record.
func appendKey(dst []byte, dump int, e *parser.Entry, d *digest.Digest, fields int64) []byte {
	dst = binary.AppendUvarint(dst, uint64(dump))
	flags := len(dst)
	dst = binary.AppendVarint(d.Value.Append(append(dst, byte(e.Type)|byte(d.Basis)<<basisShift)), e.Elements)
	if e.HasExpiry {
		dst[flags] |= hasDeadline
		dst = binary.LittleEndian.AppendUint64(dst, uint64(e.ExpiresMs))
	}
	if d.State != (digest.Sum{}) {
		dst[flags] |= hasState
		dst = binary.AppendVarint(d.State.Append(dst), fields)
	}
	if e.Type == parser.TypeModule {
		dst = append(dst, e.Module...)
	}
	return dst
}

// appendRecord appends the record whose id is the start of body.
func appendRecord(dst, body []byte, idSize int) []byte {
	sizeBytes := (bits.Len(uint(idSize)) + 6) / 7
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(sizeBytes+len(body))), uint64(idSize)), body...)
}

// cutSized splits off as many bytes as the varint ahead of them says.
func cutSized(p []byte) (sized, rest []byte) {
	size, n := uint64(p[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(p)
	}
	return p[n:][:size], p[n:][size:]
}

func (k *Key) decode(p []byte) {
	dump, n := binary.Uvarint(p)
	flags := p[n]
	*k = Key{dump: int(dump), Type: parser.Type(flags & typeBits), HasExpiry: flags&hasDeadline != 0}
	k.Digest.Basis, k.Digest.Value, p = digest.Basis(flags>>basisShift&3), digest.ReadSum(p[n+1:]), p[n+17:]
	k.Elements, n = binary.Varint(p)
	if p = p[n:]; k.HasExpiry {
		k.ExpiresMs, p = int64(binary.LittleEndian.Uint64(p)), p[8:]
	}
	if flags&hasState != 0 {
		k.Digest.State = digest.ReadSum(p)
		k.fields, n = binary.Varint(p[16:])
		p = p[16+n:]
	}
	k.Module = p
}
