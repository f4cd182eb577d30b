package summary

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/module"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Mention returns a name as it stands in a sentence: escaped, and cut if it is long.
func Mention[Name ~string | ~[]byte](name Name) string {
	const longest = 80
	if len(name) > longest {
		return keyname.Display(strings.ToValidUTF8(string(name[:longest]), "")) + "…"
	}
	return keyname.Display(string(name))
}

// ElementNoun returns what the key's elements are called.
func (k *Key) ElementNoun() string {
	if k.Type == parser.TypeModule {
		return module.ElementNoun(k.TypeName())
	}
	return [...]string{"byte", "item", "member", "member", "field", "entry", "element"}[k.Type]
}

// Absent stands in for a figure that a key does not have.
const Absent = parser.Absent

// A Key is one key of a dump with its figures. It is kept small, since every
// key passes from one core to another.
type Key struct {
	Name      []byte
	Memory    int64 // what MEMORY USAGE says
	Allocated int64 // bytes really allocated
	Disk      int64
	Elements  int64 // or Absent
	Largest   int64 // bytes of its largest element, or Absent
	ExpiresMs int64 // if HasExpiry
	Idle      int32 // seconds, or Absent
	Hits      int32 // recent hits, estimated from Freq
	DB        int32
	Freq      int16 // LFU counter, or Absent
	Type      parser.Type
	Encoding  memory.Encoding
	HasExpiry bool
	Rough     bool // there is no model of its memory, so its size in the dump stands in
	FieldTTLs bool
	Padding   int32  // what the system's jemalloc would add to Allocated
	Extra     *Extra // nil for most keys
}

// Extra holds what few keys have.
type Extra struct {
	Module   string
	Backlog  parser.Backlog
	Packing  memory.Packing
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

// IsSmallInteger reports whether the value is an integer of up to four characters, which a server may share between keys.
func (k *Key) IsSmallInteger() bool { return k.Encoding == memory.Int && k.Elements <= 4 }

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

// CopyCut is CopyFrom, but keeps only the start of a name that is too long.
func (k *Key) CopyCut(other *Key, longest int) {
	if len(other.Name) <= longest {
		k.CopyFrom(other)
		return
	}
	cut, extra := *other, other.Details()
	extra.NameCut = true
	cut.Name, cut.Extra = cut.Name[:longest], &extra
	k.CopyFrom(&cut)
}

// From returns the key marked as coming from a source, unless it already is.
func (k Key) From(source string) Key {
	if extra := k.Details(); extra.Source == "" {
		extra.Source = source
		k.Extra = &extra
	}
	return k
}

// CompareNames is the order that breaks ties in every list of keys.
func CompareNames(a, b *Key) int {
	if order := bytes.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.DB, b.DB), strings.Compare(a.Details().Source, b.Details().Source))
}
