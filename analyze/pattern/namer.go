package pattern

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/short"
)

// maxShapeBytes is where a longer shape is cut, to end in *.
const maxShapeBytes = 256

// Options configure naming. The zero value is the default.
type Options struct {
	// Globs name families of the user's own. The first that matches wins.
	Globs []string
}

// A Namer applies the rules that need only the name itself.
type Namer struct {
	window window
	buffer [maxShapeBytes + writeRoom]byte
	globs  []*glob.Glob
	named  []byte
	shape  []byte
}

// NewNamer returns a Namer, which is not safe for concurrent use.
func NewNamer(options Options) *Namer {
	n := &Namer{}
	for _, pattern := range options.Globs {
		n.globs = append(n.globs, glob.Compile(pattern))
	}
	return n
}

// Shape returns name with each id replaced by *, or else the first glob that
// it matches. The result is valid until the next call.
func (n *Namer) Shape(name []byte) []byte {
	n.shape = n.AppendShape(n.shape[:0], name)
	return n.shape
}

// AppendShape appends the Shape of name to dst, and may write to its spare capacity.
func (n *Namer) AppendShape(dst, name []byte) []byte {
	switch {
	case len(n.globs) > 0:
		return append(dst, n.shapeAmongGlobs(name)...)
	case len(name) > windowBytes:
		return append(dst, n.shapeByWindows(name)...)
	}
	if cap(dst)-len(dst) < writeRoom {
		dst = slices.Grow(dst, writeRoom)
	}
	w := &n.window
	w.length = len(name)
	w.load(name)
	return dst[:len(dst)+w.write((*[writeRoom]byte)(dst[len(dst):cap(dst)]), w.ids())]
}

func (n *Namer) shapeAmongGlobs(name []byte) []byte {
	for _, g := range n.globs {
		if g.Match(name) {
			n.named = append(n.named[:0], g.String()...)
			return n.named
		}
	}
	shape := n.shapeByWindows(name)
	// The key a[bc] does not match the glob a[bc], and must not count under it.
	for n.isGlob(shape) {
		shape = append(shape, '*')
	}
	return shape
}

func (n *Namer) isGlob(shape []byte) bool {
	return slices.ContainsFunc(n.globs, func(g *glob.Glob) bool { return g.String() == string(shape) })
}

// writeRoom is the space that write may fill, well past the shape's end.
const writeRoom = 3 * 64

// writePortable copies the window's text with a * for each run of ids, and returns the length of that.
func (w *window) writePortable(out *[writeRoom]byte, ids uint64) int {
	// Most names have one or two ids. Both rounds always run, to save a branch:
	// a spare one finds the last bit, and writes past the end of the shape.
	const last = 1 << 63
	starts, ends := ids&^(ids<<1), ids<<1&^ids
	final := w.length - bits.OnesCount64(ids) + bits.OnesCount64(starts)
	at, from := 0, 0
	for round := 0; ; round++ {
		short.Copy((*[short.Size]byte)(out[at&127:][:short.Size]), (*[short.Size]byte)(w.text[from&63:][:short.Size]))
		if round >= 2 && starts == 0 {
			return final
		}
		at += bits.TrailingZeros64(starts|last) - from
		out[at&127] = '*'
		at, from = at+1, bits.TrailingZeros64(ends|last)
		starts, ends = starts&(starts-1), ends&(ends-1)
	}
}

// shapeByWindows takes a name of any length.
func (n *Namer) shapeByWindows(name []byte) []byte {
	w, length := &n.window, 0
	for len(name) > 0 && length <= maxShapeBytes {
		start := length
		if w.loadStart(name); w.length > windowBytes {
			n.buffer[length] = '*' // no word is that long
			length++
		} else {
			length += w.write((*[writeRoom]byte)(n.buffer[length:]), w.ids())
		}
		name = name[w.length:]
		length = n.joinIDs(start, length)
	}
	if length <= maxShapeBytes {
		return n.buffer[:length]
	}
	length = maxShapeBytes - 1
	for length > maxShapeBytes-utf8.UTFMax && !utf8.RuneStart(n.buffer[length]) {
		length--
	}
	return append(bytes.TrimRight(n.buffer[:length], "*"), '*')
}

// loadStart loads name up to a cut that is unlikely to fall inside an id. The
// length is left over windowBytes only for a single token.
func (w *window) loadStart(name []byte) {
	w.length = min(len(name), windowBytes)
	w.load(name[:w.length])
	if len(name) <= windowBytes {
		return
	}
	delimiters := span(0, windowBytes) &^ w.tokens()
	if delimiters == 0 {
		for w.length < len(name) && isAlnum(name[w.length]) {
			w.length++
		}
		return
	}
	w.length = bits.Len64(cmp.Or(w.colon, delimiters&^(w.joiner|w.at), delimiters&^w.dash, delimiters))
	w.load(name[:w.length])
}

// joinIDs makes one id of two that a cut at position at left joined by - . or _.
func (n *Namer) joinIDs(at, length int) int {
	shape := n.buffer[:length]
	for _, joint := range [2]int{at - 1, at} {
		if joint > 0 && joint+1 < length && shape[joint-1] == '*' && shape[joint+1] == '*' && isOneOf(shape[joint], "-._") {
			return joint + copy(shape[joint:], shape[joint+2:])
		}
	}
	return length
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
