// Package testdump builds dumps of made-up keys for tests of the analysis,
// where real servers would be too slow or cannot be made to show a fault.
package testdump

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/parser"
)

// SavedAt is the time, in Unix seconds, at which these dumps claim to have been saved.
const SavedAt = 1_800_000_000

// A Builder writes a dump as Redis 7.2 would.
type Builder struct{ dump []byte }

// New starts a dump.
func New() *Builder { return Undated().Aux("ctime", strconv.Itoa(SavedAt)) }

// Undated starts a dump that does not say when it was saved.
func Undated() *Builder {
	b := &Builder{[]byte("REDIS0011")}
	return b.Aux("redis-ver", "7.2.11")
}

func (b *Builder) number(n int) { b.dump = rdbwrite.AppendLength(b.dump, uint64(n)) }

func (b *Builder) record(code byte, texts ...string) *Builder {
	b.dump = rdbwrite.AppendRecord(b.dump, code, texts...)
	return b
}

func (b *Builder) texts(texts ...string) { b.dump = rdbwrite.AppendStrings(b.dump, texts...) }

// Aux adds an aux field.
func (b *Builder) Aux(name, value string) *Builder { return b.record(parser.OpAux, name, value) }

// Function adds a function library.
func (b *Builder) Function(code string) *Builder { return b.record(parser.OpFunction, code) }

// DB selects a database.
func (b *Builder) DB(db int) *Builder {
	b.record(parser.OpSelectDB).number(db)
	return b
}

// TTL gives the next key a deadline, in seconds from SavedAt.
func (b *Builder) TTL(seconds int64) *Builder {
	b.dump = binary.LittleEndian.AppendUint64(append(b.dump, parser.OpExpiryMs), uint64(1000*(SavedAt+seconds)))
	return b
}

// Freq gives the next key an LFU counter.
func (b *Builder) Freq(counter int) *Builder {
	b.dump = append(b.dump, parser.OpFreq, byte(counter))
	return b
}

// Idle gives the next key an idle time.
func (b *Builder) Idle(seconds int) *Builder {
	b.record(parser.OpIdle).number(seconds)
	return b
}

// String adds a string of size bytes.
func (b *Builder) String(name string, size int) *Builder {
	b.record(byte(parser.LayoutString), name).number(size)
	b.dump = append(b.dump, make([]byte, size)...)
	return b
}

// Text adds a string.
func (b *Builder) Text(name, value string) *Builder {
	return b.record(byte(parser.LayoutString), name, value)
}

// Int adds a string that is stored as an integer.
func (b *Builder) Int(name string, value int32) *Builder {
	b.dump = binary.LittleEndian.AppendUint32(append(b.record(byte(parser.LayoutString), name).dump, 0xc2), uint32(value))
	return b
}

// Hash adds a hash table of short fields.
func (b *Builder) Hash(name string, fields int) *Builder {
	b.record(byte(parser.LayoutHashTable), name).number(fields)
	for i := range fields {
		b.texts("f"+strconv.Itoa(i), "value")
	}
	return b
}

// Fields adds a hash of fields and values, given in turn.
func (b *Builder) Fields(name string, fieldsAndValues ...string) *Builder {
	b.record(byte(parser.LayoutHashTable), name).number(len(fieldsAndValues) / 2)
	b.texts(fieldsAndValues...)
	return b
}

// List adds a list in the oldest layout.
func (b *Builder) List(name string, items ...string) *Builder {
	b.record(byte(parser.LayoutListTable), name).number(len(items))
	b.texts(items...)
	return b
}

// Scored adds a sorted set whose scores count up from the first.
func (b *Builder) Scored(name string, first float64, members ...string) *Builder {
	b.record(byte(parser.LayoutZSetTable), name).number(len(members))
	for i, member := range members {
		b.texts(member)
		b.dump = binary.LittleEndian.AppendUint64(b.dump, math.Float64bits(first+float64(i)))
	}
	return b
}

// Stream adds a stream that has been trimmed to nothing.
func (b *Builder) Stream(name string) *Builder {
	b.record(byte(parser.LayoutStream1), name)
	b.dump = append(b.dump, 0, 0, 1, 0, 0) // nodes, entries, the last id and groups
	return b
}

// Bytes ends the dump and returns it.
func (b *Builder) Bytes() []byte {
	dump := b.record(parser.OpEnd).dump
	return binary.LittleEndian.AppendUint64(dump, crc64.Update(0, dump))
}
