package aggregate

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
)

// IsSmallInteger reports whether the value is an integer of up to four characters, which a server may share between keys.
func IsSmallInteger(k *summary.Key) bool { return k.Encoding == summary.EncodingInt && k.Elements <= 4 }

// CopyCut is CopyFrom, but keeps only the start of a name that is too long.
func CopyCut(k *summary.Key, other *summary.Key, longest int) {
	if len(other.Name) <= longest {
		k.CopyFrom(other)
		return
	}
	cut, extra := *other, other.Details()
	extra.NameCut = true
	cut.Name, cut.Extra = cut.Name[:longest], &extra
	k.CopyFrom(&cut)
}

// FromSource returns the key marked as coming from a source, unless it already is.
func FromSource(k summary.Key, source string) summary.Key {
	if extra := k.Details(); extra.Source == "" {
		extra.Source = source
		k.Extra = &extra
	}
	return k
}

// CompareNames is the order that breaks ties in every list of keys.
func CompareNames(a, b *summary.Key) int {
	if order := bytes.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.DB, b.DB), strings.Compare(a.Details().Source, b.Details().Source))
}
