package summary

import (
	"cmp"

	"github.com/rdblens/rdblens/keyname"
)

// The names of rows that stand for no family, prefix or owner.
const (
	OtherRow     = "(other)"   // sums what has no row of its own
	Unowned      = "(unowned)" // the owner of the keys that no rule matches
	UnknownOwner = "(unknown)" // of the keys of reports that were saved without owners
)

// A TypeRow sums the keys of one type.
type TypeRow struct {
	Type string `json:"type"`
	Sums
	AverageMemory   int64 `json:"average_memory"`
	AverageElements int64 `json:"average_elements"`
}

// An EncodingRow sums the keys of one type and encoding.
type EncodingRow struct {
	Type     string   `json:"type"`
	Encoding Encoding `json:"encoding"`
	Sums
}

// A DatabaseRow sums the keys of one database.
type DatabaseRow struct {
	DB int `json:"db"`
	Tally
	WithoutTTL int64 `json:"without_ttl"`
}

// A SlotRow tallies the keys of one cluster slot.
type SlotRow struct {
	Slot int `json:"slot"`
	Tally
}

// A NamedRow tallies the keys with one prefix or hash tag. Its true memory is
// at most Missed bytes more.
type NamedRow struct {
	Name keyname.Bytes `json:"name"`
	Tally
	Missed    int64 `json:"missed,omitempty"`
	Retention       // if its list has one
}

// A ReleaseRow sums a snapshot as one release would hold it after loading.
type ReleaseRow struct {
	Target       string `json:"target"`
	RestoreBytes int64  `json:"restore_bytes"`
	Memory       int64  `json:"memory"`
	LoadVerdict
}

// A LoadVerdict says whether a server would load all the dumps of a snapshot.
type LoadVerdict struct {
	Loads  bool   `json:"loads"`
	Reason string `json:"load_reason,omitempty"`
}

// Add keeps the first refusal, or else the first condition.
func (v *LoadVerdict) Add(next LoadVerdict) {
	if v.Loads && !next.Loads {
		*v = next
	}
	v.Reason = cmp.Or(v.Reason, next.Reason)
}

// An Index is a search index. It belongs to no key, so no key's memory includes it.
type Index struct {
	Name     keyname.Bytes   `json:"name"`
	DB       int             `json:"db"`
	On       string          `json:"on"`                 // "hash" or "json"
	Prefixes []keyname.Bytes `json:"prefixes"`           // of the keys that it covers
	Filtered bool            `json:"filtered,omitempty"` // an expression leaves out some of those
	Fields   []IndexField    `json:"fields"`
	// Keys is the number that it covers; if Filtered, at most.
	Keys int64 `json:"keys"`
	// Floor is the least that its vector fields take, if each key has a vector in them.
	Floor int64 `json:"floor_bytes"`
}

// An IndexField is a field that an [Index] searches.
type IndexField struct {
	Name keyname.Bytes `json:"name"`
	Type string        `json:"type"` // text, numeric, geo, tag, vector or geoshape
	// Of a vector field.
	Algorithm  string `json:"algorithm,omitempty"` // flat, hnsw or svs
	Dimension  int64  `json:"dimension,omitempty"`
	VectorSize int64  `json:"bytes_per_vector,omitempty"` // at least; 0 if it is not known
}

// Contents says what the keys of a family hold. What is unknown is empty.
type Contents struct {
	Format         string `json:"format,omitempty"`    // of their values, such as "json"
	Framework      string `json:"framework,omitempty"` // that wrote them, such as "bullmq"
	FrameworkTitle string `json:"-"`                   // as people write it, such as "BullMQ"
	Role           string `json:"role,omitempty"`      // such as "queue" or "session"
}
