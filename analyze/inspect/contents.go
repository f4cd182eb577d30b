package inspect

import (
	"math"
	"strconv"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/keyname"
)

// The most bytes that are shown of a name and of a value.
const (
	nameShown  = 256
	valueShown = 80
)

// Contents describes the inside of a value. Parts that do not apply to its type are nil or empty.
type Contents struct {
	// Bytes is the length of all elements together. An element is a member, a
	// field with its value, or a whole stream entry.
	Bytes       int64        `json:"element_bytes"`
	Largest     []Element    `json:"largest"` // of equal elements, those that come first in the dump
	Sizes       []SizeClass  `json:"sizes"`   // ascending, without the empty classes
	Fields      *Fields      `json:"fields,omitempty"`
	FieldTTLs   *FieldTTLs   `json:"field_ttls,omitempty"`
	Scores      *Scores      `json:"scores,omitempty"`
	Stream      *Stream      `json:"stream,omitempty"`
	Module      ModuleValue  `json:"module,omitempty"` // nil if its type has no model
	Compression *Compression `json:"compression,omitempty"`
	Value       *Excerpt     `json:"value,omitempty"` // of a string, with Options.Values
	// MembersHidden says that the names in Largest are places in the dump.
	MembersHidden bool `json:"members_hidden,omitempty"`
}

// An Element is one of the largest of a key.
type Element struct {
	// Name is a hash's field, a list's or array's index, or a stream entry's ID.
	// For a set or sorted set it is the member with Options.Values, and
	// otherwise "#" and the member's place in the dump, from 1.
	Name      keyname.Text `json:"name"`
	NameCut   bool         `json:"name_cut,omitempty"`
	Bytes     int64        `json:"bytes"`
	Score     *Score       `json:"score,omitempty"`
	ExpiresMs int64        `json:"expires_ms,omitempty"`
	Value     *Excerpt     `json:"value,omitempty"` // with Options.Values; of a stream entry, its longest
}

// An Excerpt is the start of a value.
type Excerpt struct {
	Text keyname.Text `json:"text"`
	Cut  bool         `json:"cut"`
}

func excerpt(text []byte, limit int) *Excerpt {
	start, rest := lists.CutText(text, limit)
	return &Excerpt{Text: keyname.Text(start), Cut: len(rest) > 0}
}

// A SizeClass counts the elements from one size to another, both included.
type SizeClass struct {
	From     int64 `json:"from"`
	To       int64 `json:"to"`
	Elements int64 `json:"elements"`
	Bytes    int64 `json:"bytes"`
}

// Fields describes the field names of a hash or of a stream's entries.
type Fields struct {
	Count    int64          `json:"count"`
	Sampled  int64          `json:"sampled"`  // equal to Count if the patterns are exact
	Patterns []FieldPattern `json:"patterns"` // commonest first
	Others   int64          `json:"others"`   // fields in the patterns that are not listed
}

// A FieldPattern is a shape of field name, with its count scaled up from the sample.
type FieldPattern struct {
	Pattern keyname.Text `json:"pattern"`
	Fields  int64        `json:"fields"`
}

// FieldTTLs describes the elements that have deadlines of their own.
type FieldTTLs struct {
	Fields     int64 `json:"fields"`
	Expired    int64 `json:"expired"` // when the dump was saved; 0 if it does not say when
	EarliestMs int64 `json:"earliest_ms"`
	LatestMs   int64 `json:"latest_ms"`
}

// Scores is the range of a sorted set's scores.
type Scores struct {
	Min Score `json:"min"`
	Max Score `json:"max"`
}

// A Score is a JSON number, or the string "inf" or "-inf".
type Score float64

func (s Score) String() string {
	switch size := math.Abs(float64(s)); {
	case math.IsInf(float64(s), 1):
		return "inf"
	case math.IsInf(float64(s), -1):
		return "-inf"
	case size == 0 || 1e-6 <= size && size < 1e21:
		return strconv.FormatFloat(float64(s), 'f', -1, 64)
	}
	return strconv.FormatFloat(float64(s), 'g', -1, 64)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (s Score) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(s), 0) || math.IsNaN(float64(s)) {
		return strconv.AppendQuote(nil, s.String()), nil
	}
	return []byte(s.String()), nil
}

// A ModuleValue is what is known of a module's value. It marshals to JSON, and its method Facts lists it as text.
type ModuleValue = module.Value
