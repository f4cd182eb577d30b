package parser

// Absent stands in for a number that a key does not have.
const Absent = -1

// An Entry describes one key. It is valid, Key included, until the next call
// to [Reader.Next] or [Reader.NextKey].
type Entry struct {
	Key    []byte
	DB     int
	Type   Type
	Layout Layout

	HasExpiry bool
	ExpiresMs int64 // Unix milliseconds
	Idle      int64 // seconds since the last access under an LRU policy, or Absent
	Freq      int   // counter under an LFU policy, or Absent
	Metadata  int   // number of records that modules attached to the key

	Offset      int64 // of the record, whose expiry and other prefixes come first
	ValueOffset int64 // of the value, just after the name

	// The rest is set once the value has been read.

	Disk     int64 // bytes from Offset to the end of the value
	Elements int64 // what STRLEN, LLEN, SCARD, ZCARD, HLEN, XLEN or ARCOUNT says; Absent for modules
	// Largest is the length of the longest member, or field with its value. It
	// is Absent if a packed block would have to be expanded to know it.
	Largest int64
	IsInt   bool // the value is a string that spells Int in canonical decimal
	Int     int64

	Module  string  // for TypeModule: the name that TYPE reports
	Backlog Backlog // for TypeStream

	HasCursor bool // for TypeArray, set before its elements are visited
	Cursor    uint64
}

func (e *Entry) clearPrefixes() {
	e.HasExpiry, e.ExpiresMs, e.Idle, e.Freq, e.Metadata = false, 0, Absent, Absent, 0
}

// TypeName returns what the TYPE command says of the key.
func (e *Entry) TypeName() string {
	if e.Type == TypeModule && e.Module != "" {
		return e.Module
	}
	return e.Type.String()
}

// Backlog sums up the consumer groups of a stream.
type Backlog struct {
	Groups  int64
	Pending int64 // entries delivered and not acknowledged, over all groups
	Lag     int64 // most entries that any group has yet to read, of those for which the dump shows it; or Absent
}

// Type is the type of a value, as commands see it.
type Type uint8

// The types of value.
const (
	TypeString Type = iota
	TypeList
	TypeSet
	TypeZSet
	TypeHash
	TypeStream
	TypeArray
	TypeModule

	// TypeCount is the number of types.
	TypeCount = int(iota)
)

func (t Type) String() string {
	return [...]string{"string", "list", "set", "zset", "hash", "stream", "array", "module"}[t]
}
