// Package shape replaces the ids that show in key names with *, so that
// user:1000:fans has the shape user:*:fans. A shape depends on its name alone.
//
// The names of a batch are cut into windows of at most 63 bytes, the ids of each
// window are marked in a mask, and the windows are written out without them.
package shape

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
)

const (
	// MaxBytes is where a longer shape is cut, to end in *.
	MaxBytes = 256
	// mostWindows of a name are read, which is enough for MaxBytes unless nearly all is ids.
	mostWindows = 64
	// slack is the room past the end of shapes that write may fill.
	slack = 3 * 64
	// topBit of a window's ids is free. It tells write that an id goes on from the window before.
	topBit = 1 << 63
)

// A Shaper finds the shapes of a batch of names. It is not safe for concurrent use.
type Shaper struct {
	// The results of the last call of Shape. Globs aside, the shape of name i is Text[Items[i].Start:Items[i].End].
	Text  []byte
	Items []heavy.Item
	// Names is the names with their bounds unchanged, and [JavaMark] in place of each header of Java's.
	Names []byte

	globs       *globSet // or nil
	matched     []uint32 // with globs, for each name its position in globTexts
	globOfGroup []uint32
	asked       []uint32     // the names whose shape does not tell their glob
	globTexts   []heavy.Item // the first stands for none
	window      window
	parts       []part
	next        []uint32 // for each part, the one that follows it in the names
	ids         []uint64 // of each part
	ends        []uint32 // of each part in Text
	long        []uint32 // the names that go on past their last part so far
	joins       []uint32 // the parts after which an id may go on
	control     []uint32 // the parts that have control bytes
	tooLong     []uint32 // the names that were not read to their end
	readable    []byte
	hidesColons bool    // some shape of the batch has fewer than its name
	binary      *Shaper // for what is left of names with binary ids
}

// New returns a Shaper. A name that matches one of the globs has the first such glob as its shape.
func New(globs []string) *Shaper { return &Shaper{globs: newGlobSet(globs)} }

// Of returns the shape of one name. It is valid until the next call.
func (s *Shaper) Of(name []byte) []byte {
	s.Shape(name, []uint32{0, uint32(len(name))})
	return s.At(0)
}

// HasJava reports whether Names differs from the names of the last batch.
func (s *Shaper) HasJava() bool { return len(s.readable) > 0 }

// At returns the shape of name i of the last batch.
func (s *Shaper) At(i int) []byte {
	if s.globs != nil && s.matched[i] > 0 {
		return s.textOf(&s.globTexts[s.matched[i]])
	}
	return s.textOf(&s.Items[i])
}

func (s *Shaper) textOf(item *heavy.Item) []byte { return s.Text[item.Start:item.End] }

// Shape finds the shape of each name, names[bounds[i]:bounds[i+1]].
func (s *Shaper) Shape(names []byte, bounds []uint32) {
	if s.replaceIDs(names, bounds); s.globs != nil {
		s.addGlobs()
		for i := range s.Items {
			s.match(i, names[bounds[i]:bounds[i+1]])
		}
	}
}

func (s *Shaper) replaceIDs(names []byte, bounds []uint32) {
	s.Names, s.hidesColons = s.markJava(names, bounds), false
	s.applyRules(s.Names, bounds)
	s.hidesColons = s.hidesColons || len(s.tooLong) > 0
	if len(s.control) > 0 {
		s.replaceBinary(bounds)
	}
}

func (s *Shaper) applyRules(names []byte, bounds []uint32) {
	s.markAll(names, bounds)
	s.ends = lists.Resized(s.ends, len(s.parts))
	s.Text = lists.Resized(s.Text, min(len(names), windowBytes*len(s.parts))+slack)
	s.write(names)
	items, ends, start := s.Items, s.ends, uint32(0)
	for i := range items {
		end := ends[items[i].End]
		if items[i] = (heavy.Item{Start: start, End: end}); end-start > MaxBytes {
			s.tooLong = append(s.tooLong, uint32(i))
		}
		start = end
	}
	s.Text = s.Text[:start]
	for _, i := range s.tooLong {
		shape := s.textOf(&items[i])
		size := min(len(shape), MaxBytes) - 1
		for least := max(size-utf8.UTFMax+1, 0); size > least && !utf8.RuneStart(shape[size]); {
			size--
		}
		items[i].End = items[i].Start + uint32(len(append(bytes.TrimRight(shape[:size], "*"), '*')))
	}
}

// markPortable marks the parts that have no ids yet.
func (s *Shaper) markPortable(names []byte) {
	done := len(s.ids)
	s.ids = lists.Extended(s.ids, len(s.parts)-done)
	for i := done; i < len(s.parts); i++ {
		s.markOne(names, i)
	}
}

// markOne cuts a part down to a window, and sets its ids.
func (s *Shaper) markOne(names []byte, i int) {
	w, p := &s.window, &s.parts[i]
	if w.load(names[p.start:][:min(p.size, windowBytes)]); p.size > windowBytes {
		p.size = uint16(w.cut(int(p.size)))
		w.truncate(int(p.size))
	}
	s.ids[i] = w.ids(uint64(p.prefixEnds))
	s.hidesColons = s.hidesColons || s.ids[i]&w.colon != 0
	if last := bits.Len64(w.unusual) - 1; last >= 0 && (w.text[last] != '@' || w.unusual != 1<<last) {
		s.control = append(s.control, uint32(i))
	}
}

// replace gives name i another shape.
func (s *Shaper) replace(i int, shape []byte) {
	s.Items[i].Start, s.Items[i].End = uint32(len(s.Text)), uint32(len(s.Text)+len(shape))
	s.Text, s.hidesColons = append(s.Text, shape...), true
}

// Fixed returns how many bytes all the names with a shape have in common at their start, in [Shaper.Names].
func Fixed(shape []byte) int {
	if star := bytes.IndexByte(shape, '*'); star >= 0 {
		return star
	}
	return len(shape)
}

// MayHave reports whether a name of the last batch may have one of the separators where its shape has the given end.
func (s *Shaper) MayHave(end []byte, separators []string) bool {
	return s.hidesColons || len(separators) != 1 || separators[0] != ":" || bytes.IndexByte(end, ':') >= 0
}
