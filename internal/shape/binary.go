package shape

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/arith"
)

const (
	// JavaHeader starts a string that Java has serialized, as Spring's RedisTemplate
	// does with keys by default. Two bytes of length follow.
	JavaHeader = "\xac\xed\x00\x05t"
	// JavaMark stands for the header and the length, and is as long as they are.
	JavaMark = "(java) "
	// BinaryID stands for an id of raw bytes. Such an id may begin or end with
	// bytes that look like text, so its shape needs to be told from the others.
	BinaryID = "**"
)

// markJava returns names, or a copy with JavaMark for each header whose string ends its name.
func (s *Shaper) markJava(names []byte, bounds []uint32) []byte {
	marked, next := names, 0
	s.readable = s.readable[:0]
	for at := 0; ; at++ {
		found := bytes.Index(names[at:], []byte(JavaHeader))
		if at += found; found < 0 || at >= int(bounds[len(bounds)-1]) {
			return marked
		}
		for int(bounds[next]) <= at {
			next++
		}
		if size := int(bounds[next]) - at - len(JavaMark); size >= 0 && size == int(binary.BigEndian.Uint16(names[at+len(JavaHeader):])) {
			if !s.HasJava() {
				s.readable = slices.Grow(append(s.readable[:0], names...), slack)
				marked = s.readable
			}
			copy(marked[at:], JavaMark)
		}
	}
}

// replaceBinary shapes the names that have a binary id again, with BinaryID in its place.
func (s *Shaper) replaceBinary(bounds []uint32) {
	var positions []int
	names, ends, i, end := []byte{}, []uint32{0}, -1, uint32(0)
	slices.SortFunc(s.control, func(a, b uint32) int { return cmp.Compare(s.parts[a].start, s.parts[b].start) })
	for _, number := range s.control {
		start := s.parts[number].start
		if start < end {
			continue
		}
		for ; end <= start; end = bounds[i+1] {
			i++
		}
		name := s.Names[bounds[i]:end]
		if from, to := binaryID(name); from < to {
			names = append(append(append(names, name[:min(from, mostWindows*windowBytes)]...), BinaryID...), name[to:min(len(name), to+mostWindows*windowBytes)]...)
			positions, ends = append(positions, i), append(ends, uint32(len(names)))
		}
	}
	if s.binary == nil {
		s.binary = &Shaper{}
	}
	s.binary.applyRules(names, ends)
	for at, i := range positions {
		s.replace(i, s.binary.At(at))
	}
}

// binaryID returns the bounds of the raw bytes in a name, which are equal if it
// has none. Text in an encoding other than UTF-8 has no control bytes, and text
// with those as delimiters is valid UTF-8.
func binaryID(name []byte) (from, to int) {
	controls, paired := 0, 0
	for at, previous := 0, 0; at < len(name); at++ {
		control := arith.OneIf(name[at] < ' ')
		controls, paired, previous = controls+control, paired|previous&control&arith.OneIf(name[at] != '\n'), control
	}
	if controls == 0 || paired == 0 && utf8.Valid(name) {
		return 0, 0
	}
	raw := func(r rune) bool { return r < ' ' || r == utf8.RuneError }
	from, to = bytes.IndexFunc(name, raw), bytes.LastIndexFunc(name, raw)+1
	// The id takes in all beside it, up to a colon or a word with its delimiter.
	for from > 0 && name[from-1] != ':' && !endsInWord(name[:from]) {
		from--
	}
	for to < len(name) && name[to] != ':' && !startsWithWord(name[to:]) {
		to++
	}
	return from, to
}

func endsInWord(text []byte) bool {
	if IsPunctuation(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return len(text) >= 3 && IsWord(text[len(text)-3:])
}

func startsWithWord(text []byte) bool {
	if IsPunctuation(text[0]) {
		text = text[1:]
	}
	return len(text) >= 3 && IsWord(text[:3])
}
