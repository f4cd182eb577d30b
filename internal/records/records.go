// Package records declares the fast paths of package parser, which are no part
// of its public API: runs of whole keys for several cores to read, and batches of elements.
package records

// MaxKeys is the most keys in a [Run].
const MaxKeys = 8192

// Slack is how many bytes can be read past the end of a Run's Names.
const Slack = 64

// NewRunReader takes the *parser.Reader of a dump, and returns a reader of its
// runs. Package parser sets it, and package scan spells out the result's methods.
var NewRunReader func(dump any) any

// A Run is consecutive keys of one database, whose records lie whole in memory.
type Run struct {
	DB   int
	Keys []Key

	// Set by decoding. The name of key i is Names[Bounds[i]:Bounds[i+1]].
	Names  []byte
	Bounds []uint32
}

// A Key is what can be known of a key without walking its value.
type Key struct {
	ExpiresMs                   int64
	Start, NameAt, ValueAt, End uint32 // in the run's bytes
	Idle, Metadata              int32
	Freq                        int16
	Code                        uint8 // its type byte
	HasExpiry                   bool

	// Set by decoding.
	Value  Value
	Length uint32 // as STRLEN says, unless Value is Unread
}

// Value is what decoding found a key to hold.
type Value uint8

// The values. All but Unread are strings.
const (
	Unread Value = iota
	Text
	Integer
	NegativeInteger
)
