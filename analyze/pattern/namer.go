// Package pattern groups key names into families such as user:*:fans.
package pattern

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
)

// Options configure naming. The zero value needs no configuration.
type Options struct {
	// Globs name families of the user's own. The first that matches wins.
	Globs []string
}

// A Namer applies the rules that need only the name itself.
type Namer struct {
	globs []*glob.Glob
	shape []byte
}

// NewNamer returns a Namer, which is not safe for concurrent use.
func NewNamer(options Options) *Namer {
	n := &Namer{}
	for _, pattern := range options.Globs {
		n.globs = append(n.globs, glob.Compile(pattern))
	}
	return n
}

// Shape returns name with each id replaced by *, or the first glob that it
// matches. The result is valid until the next call.
func (n *Namer) Shape(name []byte) []byte {
	n.shape = n.shape[:0]
	for _, g := range n.globs {
		if g.Match(name) {
			n.shape = append(n.shape, g.String()...)
			return n.shape
		}
	}
	for segment := range bytes.SplitSeq(name, []byte(":")) {
		if len(segment) > 0 && len(bytes.Trim(segment, "0123456789abcdef-.")) == 0 && bytes.ContainsAny(segment, "0123456789") {
			segment = []byte("*")
		}
		n.shape = append(append(n.shape, segment...), ':')
	}
	return n.shape[:len(n.shape)-1]
}

// AsGlob returns a SCAN MATCH glob that covers a family. It may match keys of
// other families too: * covers everything.
func AsGlob(family string, options Options) string {
	if slices.Contains(options.Globs, family) {
		return family
	}
	literals := strings.Split(family, "*")
	for i, literal := range literals {
		literals[i] = glob.Quote(literal)
	}
	return strings.Join(literals, "*")
}
