package summary

import (
	"fmt"
	"slices"
)

// Encoding is how a server holds a value: what OBJECT ENCODING says.
type Encoding uint8

// The encodings. A module's value is Raw.
const (
	EncodingRaw Encoding = iota
	EncodingInt
	EncodingEmbstr
	EncodingListpack
	EncodingListpackEx
	EncodingZiplist
	EncodingZipmap
	EncodingIntset
	EncodingQuicklist
	EncodingLinkedList
	EncodingHashtable
	EncodingSkiplist
	EncodingStream
	EncodingSlicedArray

	// EncodingCount is the number of encodings.
	EncodingCount = int(iota)
)

var encodingNames = [EncodingCount]string{
	"raw", "int", "embstr", "listpack", "listpackex", "ziplist", "zipmap", "intset",
	"quicklist", "linkedlist", "hashtable", "skiplist", "stream", "sliced-array",
}

func (e Encoding) String() string { return encodingNames[e] }

// MarshalText writes the encoding's name.
func (e Encoding) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads an encoding's name.
func (e *Encoding) UnmarshalText(text []byte) error {
	i := slices.Index(encodingNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown encoding %q", text)
	}
	*e = Encoding(i)
	return nil
}
