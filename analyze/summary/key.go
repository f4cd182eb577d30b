package summary

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Absent stands in for a figure that a key does not have.
const Absent = parser.Absent

// A Key is one key of a dump with its figures. It is kept small, so that a
// batch of thousands stays in a core's cache.
type Key struct {
	Name      []byte
	Memory    int64 // what MEMORY USAGE says
	Allocated int64 // bytes really allocated
	Disk      int64 // bytes in the dump
	Elements  int64 // or Absent
	Largest   int64 // bytes of its largest element, or Absent
	ExpiresMs int64 // if HasExpiry
	Idle      int32 // seconds, or Absent
	Hits      int32 // recent hits, estimated from Freq
	DB        int32
	Freq      int16 // LFU counter, or Absent
	Type      parser.Type
	Encoding  Encoding
	HasExpiry bool
	Rough     bool   // there is no model of its memory, so its size in the dump stands in
	FieldTTLs bool   // it is a hash whose fields have deadlines
	Padding   int32  // what the system's jemalloc would add to Allocated
	Extra     *Extra // nil for most keys
}

// Extra holds what few keys have.
type Extra struct {
	Module   string
	Backlog  parser.Backlog
	Packing  Packing
	Source   string // the dump that holds the key, where there are several
	NameCut  bool   // Name is only the start of the name
	Redacted bool   // Name is made up
}

// Details returns the key's Extra, or an empty one.
func (k *Key) Details() Extra {
	if k.Extra == nil {
		return Extra{}
	}
	return *k.Extra
}

// TypeName returns what TYPE says of the key.
func (k *Key) TypeName() string {
	if k.Extra != nil && k.Extra.Module != "" {
		return k.Extra.Module
	}
	return k.Type.String()
}

// Slot returns the key's cluster slot.
func (k *Key) Slot() int {
	slot, _ := keyname.Slot(k.Name)
	return slot
}

// ExpiredAt reports whether the key was past its deadline at a time, which is 0 if unknown.
func (k *Key) ExpiredAt(now Time) bool {
	// One branch that is seldom taken beats two that are a coin toss.
	return arith.OneIf(k.HasExpiry)&arith.OneIf(k.ExpiresMs <= int64(now)*1000) != 0 && now != 0
}

// CopyFrom makes k a copy of other that borrows nothing from it, reusing k's own buffers.
func (k *Key) CopyFrom(other *Key) {
	name, extra := append(k.Name[:0], other.Name...), k.Extra
	*k = *other
	k.Name = name
	if other.Extra != nil {
		if extra == nil {
			extra = new(Extra)
		}
		*extra, k.Extra = *other.Extra, extra
	}
}

// ParseType returns the type that TYPE calls name. A module's type has a name
// of nine letters, digits, dashes or underscores.
func ParseType(name string) (parser.Type, bool) {
	for typ := range parser.Type(parser.TypeCount) {
		if name == typ.String() {
			return typ, true
		}
	}
	if slices.Contains([]string{"sortedset", "hashtable", "quicklist"}, strings.ToLower(name)) {
		return 0, false // slips that happen to have nine letters
	}
	const moduleAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	return parser.TypeModule, name == "cron" || len(name) == 9 && strings.Trim(name, moduleAlphabet) == ""
}

// Packing ties a set, sorted set or hash to the limits that decide its encoding.
//
// For a table, it is what the limits would have to allow for a load to pack it,
// and what that would save. For a value that the dump has packed in spite of the
// default limits, it is what its server's limits are proven to allow. It is zero
// for all other keys.
type Packing struct {
	Limit            redisconf.Limit // on entries; its OnLength is the limit on Longest
	Proven           bool
	Entries, Longest int64

	// JustPast is set if one limit alone keeps the key a table, and twice that limit would not.
	JustPast redisconf.Limit
	// The savings are exact up to twice the limits. Beyond, they may count integers as text.
	MemorySaving, AllocatedSaving int64
	PaddingSaving                 int64
}
