//go:build !purego

package shape

import (
	"golang.org/x/sys/cpu"

	"github.com/rdblens/rdblens/internal/lists"
)

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512CD && cpu.X86.HasAVX512DQ &&
		cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512GFNI
)

// cutSizes are those that [window.cut] compares a part's size with.
//
//nolint:unused // For the assembly.
var cutSizes = [...]uint64{windowBytes, shortRest, windowBytes + 1}

// takesVectors reports whether the assembly can read names. AVX2 has no masks, and so reads past their end.
func takesVectors(names []byte) bool { return hasAVX512 || hasAVX2 && cap(names)-len(names) >= 64 }

// load fills the window from at most windowBytes of text.
func (w *window) load(text []byte) {
	if hasAVX2 && len(text) > 0 {
		loadAVX2(w, &text[0], len(text))
	} else {
		w.loadPortable(text)
	}
}

func (s *Shaper) mark(names []byte) {
	if !takesVectors(names) {
		s.markPortable(names)
		return
	}
	const spare = 16 // the assembly takes up to so many parts at a time
	done, count := len(s.ids), len(s.parts)
	s.parts, s.ids = append(s.parts, make([]part, spare)...)[:count], lists.Extended(s.ids, count-done+spare)[:count]
	s.ends = lists.Resized(s.ends, count-done+spare)
	var left int
	if hasAVX512 {
		left = markAVX512(s.ids[done:], s.ends, names, s.parts[done:], &shuffles)
	} else {
		left = markAVX2(s.ids[done:], s.ends, names, s.parts[done:])
	}
	for _, i := range s.ends[:left] {
		s.markOne(names, done+int(i))
	}
}

func (s *Shaper) write(names []byte) {
	switch {
	case hasAVX512:
		writeAVX512(s.Text, s.ends, names, s.parts, s.ids, s.next)
	case takesVectors(names):
		writeAVX2(s.Text, s.ends, names, s.parts, s.ids, s.next)
	default:
		s.writePortable(names)
	}
}

// A shuffleSet holds the operands by which markAVX512 turns classes of bytes into masks.
type shuffleSet struct {
	reverse, gather [64]byte
	low, high       [8]uint64
	count           [16]uint32
}

var shuffles = func() (s shuffleSet) {
	for i := range byte(64) {
		s.reverse[i], s.gather[i], s.count[i/4] = i^7, i%8*8+i/8, uint32(i/4)
	}
	for i := range uint64(8) {
		s.low[i], s.high[i] = i/2+i%2*8, 4+i/2+(1-i%2)*8
	}
	return s
}()

//go:noescape
func loadAVX2(w *window, text *byte, n int)

// markAVX512 applies [window.cut] and the common rules of [window.ids] to eight parts at a time.
// It lists the parts that need the other rules in left, and returns their number.
//
//go:noescape
func markAVX512(ids []uint64, left []uint32, names []byte, parts []part, operands *shuffleSet) int

// markAVX2 is [markAVX512] for four parts at a time.
//
//go:noescape
func markAVX2(ids []uint64, left []uint32, names []byte, parts []part) int

//go:noescape
func writeAVX2(text []byte, ends []uint32, names []byte, parts []part, ids []uint64, next []uint32)

//go:noescape
func writeAVX512(text []byte, ends []uint32, names []byte, parts []part, ids []uint64, next []uint32)
