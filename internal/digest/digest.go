// Package digest reduces a value to 128 bits that depend on what commands can
// see of it, and not on its encoding or on the server that saved it.
//
// A string, list or stream is hashed in order, with each part's length ahead of
// it. The elements of other types are hashed one by one and added up modulo
// 2^128: unlike exclusive or, a sum lets no two equal terms cancel. The hash is
// XXH3, which guards against accident and not against forgery.
package digest

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// A Sum is a hash, or a sum of hashes.
type Sum xxh3.Uint128

func sumOf(p []byte) Sum { return Sum(xxh3.Hash128(p)) }

func (s *Sum) add(other Sum) {
	var carry uint64
	s.Lo, carry = bits.Add64(s.Lo, other.Lo, 0)
	s.Hi += other.Hi + carry
}

func (s *Sum) subtract(other Sum) {
	var borrow uint64
	s.Lo, borrow = bits.Sub64(s.Lo, other.Lo, 0)
	s.Hi -= other.Hi + borrow
}

// Append appends the 16 bytes that [ReadSum] takes.
func (s Sum) Append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, s.Lo), s.Hi)
}

// ReadSum returns the Sum at the start of p.
func ReadSum(p []byte) Sum {
	return Sum{Lo: binary.LittleEndian.Uint64(p), Hi: binary.LittleEndian.Uint64(p[8:])}
}

// Basis says what a [Digest] was made from, and so what it can prove.
type Basis uint8

// The bases, the strongest first.
const (
	Content Basis = iota // values are equal exactly if their digests are
	Stored               // the form that a module saved: equal digests mean equal values, and unequal ones nothing
	Nothing
)

// A Digest stands for a value. It leaves out the type, which must be compared too.
type Digest struct {
	Value Sum
	// State covers a hash's field deadlines, and is zero without any. Of a
	// stream, Hi covers the consumer groups and Lo their delivery counts.
	State Sum
	Basis Basis
}

// A Field is an element with a deadline of its own.
type Field struct {
	Sum       Sum
	ExpiresMs int64
}

// FieldSize is the number of bytes that [Field.Append] appends.
const FieldSize = 24

// Append appends the bytes that [ReadField] takes.
func (f Field) Append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(f.Sum.Append(dst), uint64(f.ExpiresMs))
}

// ReadField returns the Field at the start of p.
func ReadField(p []byte) Field { return Field{ReadSum(p), int64(binary.LittleEndian.Uint64(p[16:]))} }

func (f Field) state() Sum { return sumOf(f.Append(make([]byte, 0, FieldSize))) }

// Remove makes the digest what it would be without one of its fields.
func (d *Digest) Remove(f Field) {
	d.Value.subtract(f.Sum)
	d.State.subtract(f.state())
}

// A Hasher is the [parser.Visitor] that makes the Digest of one value after another.
type Hasher struct {
	parser.NopVisitor
	// OnField, if set, is given each element that has a deadline.
	OnField func(Field)

	digest Digest
	typ    parser.Type
	size   int64 // of a string
	whole  bool  // the string came in one piece
	text   sequence

	deliveries sequence // of a stream's pending entries
	registers  []byte   // of a HyperLogLog
	modules    module.Digester
}

// Begin readies the Hasher for a key's value.
func (h *Hasher) Begin(e *parser.Entry) {
	h.digest, h.typ, h.whole = Digest{}, e.Type, false
	h.deliveries.reset()
	if h.text.reset(); e.Type == parser.TypeModule {
		h.digest.Basis = Nothing // unless the parser can show its items
	}
}

// Finish returns the digest, once the value has been read.
func (h *Hasher) Finish(e *parser.Entry) *Digest {
	switch d := &h.digest; {
	case h.typ == parser.TypeString && !h.whole && !h.text.flushed:
		d.Value = h.stringSum(h.text.held)
	case h.typ == parser.TypeString && !h.whole, h.typ == parser.TypeList:
		d.Value = h.text.sum()
	case h.typ == parser.TypeStream && e.Backlog.Groups > 0:
		d.State = Sum{Hi: h.text.sum().Hi, Lo: h.deliveries.sum().Lo}
	case h.typ == parser.TypeArray && e.HasCursor:
		h.text.number(e.Cursor)
		d.Value.add(h.text.sum())
	}
	return &h.digest
}

//revive:disable:exported The methods are documented on parser.Visitor.

func (h *Hasher) String(size int64) io.Writer {
	h.size = size
	return h
}

func (h *Hasher) Write(piece []byte) (int, error) {
	if h.whole = int64(len(piece)) == h.size; h.whole {
		h.digest.Value = h.stringSum(piece)
	} else {
		h.text.write(piece)
	}
	return len(piece), nil
}

func (h *Hasher) Table(int64) parser.Detail         { return parser.AllBytes }
func (h *Hasher) Block(*parser.Block) parser.Detail { return parser.AllBytes }

func (h *Hasher) Element(e *parser.Element) {
	t := &h.text
	t.text(e.Name.Bytes)
	switch h.typ {
	case parser.TypeList:
		return
	case parser.TypeStream:
		t.text(e.Value.Bytes)
		return
	case parser.TypeHash:
		t.text(e.Value.Bytes)
	case parser.TypeZSet:
		if e.Score != 0 { // some encodings keep the sign of zero, and some do not
			t.number(math.Float64bits(e.Score))
		}
	case parser.TypeArray:
		t.number(e.Index)
	}
	field := Field{t.sum(), e.ExpiresMs}
	if h.digest.Value.add(field.Sum); field.ExpiresMs != 0 {
		if h.digest.State.add(field.state()); h.OnField != nil {
			h.OnField(field)
		}
	}
}

// Of a stream, the times of deliveries and of consumers are left out, since a
// copy by commands restarts them. So are the counters that came with Redis 7,
// which a server guesses when it loads an older dump.

func (h *Hasher) StreamEntry(id parser.StreamID, fields int64) {
	h.id('e', id)
	h.text.number(uint64(fields))
}

func (h *Hasher) Stream(s *parser.Stream) {
	h.id('l', s.LastID)
	h.digest.Value = h.text.sum()
}

func (h *Hasher) Group(g *parser.Group) {
	h.id('g', g.LastDelivered)
	h.text.text(g.Name)
}

func (h *Hasher) Pending(p *parser.Pending) {
	h.id('p', p.ID)
	h.deliveries.number(p.Deliveries)
}

func (h *Hasher) Consumer(c *parser.Consumer) {
	if c.Pending > 0 { // releases differ on whether a read that finds nothing makes one
		h.id('c', parser.StreamID{})
		h.text.text(c.Name)
	}
}

func (h *Hasher) Owns(id parser.StreamID) { h.id('o', id) }

func (h *Hasher) id(tag byte, id parser.StreamID) {
	h.text.held = append(h.text.held, tag)
	h.text.number(id.Ms)
	h.text.number(id.Seq)
}
