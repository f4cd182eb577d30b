package parser

import (
	"errors"
	"io"
	"math"
	"strconv"
)

// A Visitor sees inside a value as [Reader.ReadValue] reads it. Arguments are
// valid only during the call, and must not be changed. Embed [NopVisitor] to
// implement a part of it.
type Visitor interface {
	// String announces a string value. Its bytes go to the writer returned, in
	// pieces, unless that is nil. A write error other than [SkipRest] stops the Reader.
	String(size int64) io.Writer

	// Table announces a value that is stored element by element. The count is
	// only the file's claim: do not allocate by it.
	Table(count int64) Detail
	// Lengths follows a Table that was answered with NoElements. It gives the
	// lengths of the next members, or of whole field and value pairs in turn.
	Lengths(lengths []int64)
	// Block announces a packed value, or a node of a list or stream.
	Block(*Block) Detail
	// Element gives the next element of a Table or Block, if it was asked for.
	Element(*Element)

	// StreamEntry opens a live entry of a stream node. An Element follows for each field.
	StreamEntry(id StreamID, fields int64)
	// Stream follows the last node.
	Stream(*Stream)
	// Group opens a consumer group. Its Pending entries follow in ascending
	// order, then its Consumers, then its Nacked entries.
	Group(*Group)
	Pending(*Pending)
	// Consumer opens a consumer. The pending entries that it Owns follow.
	Consumer(*Consumer)
	Owns(StreamID)
	// Nacked names a pending entry that was released, and so has no owner.
	Nacked(StreamID)
	// Idempotency follows the last group, from Redis 8.6. Each Producer comes
	// next, with the messages that it Produced.
	Idempotency(seconds, maxSize uint64)
	Producer(name []byte)
	Produced(message []byte, id StreamID)
}

// SkipRest is the write error by which a [Visitor] declines the rest of a string.
var SkipRest = errors.New("skip the rest of the string") //nolint:staticcheck // A signal, named as fs.SkipDir is.

// Detail is how much a [Visitor] wants of each element: NoElements, or the
// length of the longest string whose bytes it needs.
type Detail int64

// The usual amounts of detail.
const (
	NoElements Detail = -1
	NoBytes    Detail = 0
	AllBytes   Detail = math.MaxInt64
)

// A Block is a string of the file that holds packed elements.
type Block struct {
	Format BlockFormat
	Size   int64 // bytes once expanded
	Stored int64 // bytes of LZF data in the file, or 0 if it is not compressed
	// Count is the number of elements, a field and its value being one. It is
	// Absent for stream nodes, and where the block's own counter has saturated.
	Count int64
	ID    StreamID // of a stream node
}

// BlockFormat is the encoding of a [Block].
type BlockFormat uint8

// The block formats.
const (
	Listpack BlockFormat = iota
	Ziplist
	Intset
	Zipmap
	Bare // a list node that is one large element
)

// An Element is a member of a list, set, sorted set or array, or a field of a
// hash or stream entry.
type Element struct {
	Name      Text    // the member or field
	Value     Text    // of a field; in a packed sorted set, the score as stored
	Score     float64 // in a sorted set, and in an array for ArrayFloat
	ExpiresMs int64   // the element's own deadline, or 0
	Index     uint64  // in an array
	Tag       uint8   // in an array: ArrayString and so on
}

// How an array stores an element.
const (
	ArrayString = iota
	ArrayInt
	ArrayFloat
	ArrayShortString
)

// A Text is a string of an element, however the file encodes it.
type Text struct {
	Len   int64
	Bytes []byte // may be nil if Len is over the Detail asked for
	IsInt bool   // the string spells Int in canonical decimal
	Int   int64
}

// A StreamID identifies a stream entry.
type StreamID struct{ Ms, Seq uint64 }

func (id StreamID) String() string {
	return strconv.FormatUint(id.Ms, 10) + "-" + strconv.FormatUint(id.Seq, 10)
}

// Less reports whether id comes before other.
func (id StreamID) Less(other StreamID) bool {
	return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq
}

// Stream holds a stream's own counters. The last three are zero in LayoutStream1.
type Stream struct {
	Length       int64
	LastID       StreamID
	FirstID      StreamID
	MaxDeletedID StreamID
	EntriesAdded uint64
}

// A Group is a consumer group.
type Group struct {
	Name          []byte
	LastDelivered StreamID
	EntriesRead   int64 // or Absent
	Lag           int64 // entries that it has yet to read, or Absent if the dump does not show it
	Pending       int64
}

// Pending is an entry that a group delivered and that was not acknowledged.
type Pending struct {
	ID          StreamID
	DeliveredMs int64
	Deliveries  uint64
}

// A Consumer is a member of a group.
type Consumer struct {
	Name     []byte
	SeenMs   int64
	ActiveMs int64 // Absent if it never read, or before LayoutStream3
	Pending  int64
}

// NopVisitor is a [Visitor] that asks for nothing and ignores everything.
type NopVisitor struct{}

//revive:disable:exported The methods are documented on Visitor.

func (NopVisitor) String(int64) io.Writer      { return nil }
func (NopVisitor) Table(int64) Detail          { return NoElements }
func (NopVisitor) Lengths([]int64)             {}
func (NopVisitor) Block(*Block) Detail         { return NoElements }
func (NopVisitor) Element(*Element)            {}
func (NopVisitor) StreamEntry(StreamID, int64) {}
func (NopVisitor) Stream(*Stream)              {}
func (NopVisitor) Group(*Group)                {}
func (NopVisitor) Pending(*Pending)            {}
func (NopVisitor) Consumer(*Consumer)          {}
func (NopVisitor) Owns(StreamID)               {}
func (NopVisitor) Nacked(StreamID)             {}
func (NopVisitor) Idempotency(uint64, uint64)  {}
func (NopVisitor) Producer([]byte)             {}
func (NopVisitor) Produced([]byte, StreamID)   {}
