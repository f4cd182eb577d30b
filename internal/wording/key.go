package wording

import (
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/module"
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
func ElementNoun(k *summary.Key) string {
	if k.Type == parser.TypeModule {
		return module.ElementNoun(k.TypeName())
	}
	return [...]string{"byte", "item", "member", "member", "field", "entry", "element"}[k.Type]
}

// FarApart reports whether what MEMORY USAGE says and what is really allocated
// differ so much that either alone would mislead.
func FarApart(memory, allocated int64) bool {
	const least = 1 << 10
	gap := max(memory, allocated) - min(memory, allocated)
	return gap >= least && gap >= min(memory, allocated)/2
}
