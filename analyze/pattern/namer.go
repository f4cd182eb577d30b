package pattern

import (
	"iter"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/shape"
)

// A Namer gives the family of each key, once families have been learned. It is
// not safe for concurrent use: take one for each goroutine.
type Namer struct {
	grouping *grouping
	shaper   *shape.Shaper
	buffer   []byte
}

// Family returns the family of a key. It is valid until the next call.
func (n *Namer) Family(name []byte) []byte { return n.ofShape(n.shaper.Of(name)) }

// Each yields the position and family of each key, whose name is names[bounds[i]:bounds[i+1]].
// It is several times as fast as [Namer.Family].
func (n *Namer) Each(names []byte, bounds []uint32) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		n.shaper.Shape(names, bounds)
		for i := range n.shaper.Items {
			if !yield(i, n.ofShape(n.shaper.At(i))) {
				return
			}
		}
	}
}

func (n *Namer) ofShape(shape []byte) []byte {
	n.buffer, _ = n.grouping.of(append(n.buffer[:0], shape...))
	return n.buffer
}

// A nameCount is the least that a Table can keep for a shape.
type nameCount struct{ names int64 }

func (n *nameCount) Merge(other *nameCount) { n.names += other.names }
func (n *nameCount) Weight() int64          { return n.names }
func (n *nameCount) Count() int64           { return n.names }

// FromNames learns families from some names, and returns a Namer for any name.
func FromNames(names [][]byte, options Options) *Namer {
	table, shaper := NewTable[nameCount](options), shape.New(options.Globs)
	for _, name := range names {
		table.Reserve(1)
		table.Add(shaper.Of(name), heavy.Hash(shaper.At(0)), 1, 1).Stats.names++
	}
	return table.Families().Namer()
}

// AsGlob returns a SCAN MATCH glob that covers a family. It may match keys of
// other families too: * covers everything.
func AsGlob(family string, options Options) string {
	if slices.Contains(options.Globs, family) {
		return family
	}
	return strings.NewReplacer(`\\`, `\\`, `\*`, "*", shape.JavaMark, shape.JavaHeader+"??").Replace(glob.Quote(family))
}
