//go:build !purego

package shape

import "golang.org/x/sys/cpu"

var hasAVX512 = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512GFNI && cpu.X86.HasBMI2

// load fills the window from at most windowBytes of text.
func (w *window) load(text []byte) {
	if cpu.X86.HasAVX2 && len(text) > 0 {
		loadAVX2(w, &text[0], len(text))
	} else {
		w.loadPortable(text)
	}
}

// mark sets the ids of each part.
func (s *Shaper) mark(names []byte) {
	if !hasAVX512 {
		for i := range s.parts {
			s.markOne(names, i)
		}
		return
	}
	left := resized(s.ends, len(s.parts)+16)
	for _, i := range left[:markAVX512(s.ids, left, names, s.parts, &shuffles)] {
		s.markOne(names, int(i))
	}
	s.ends = left[:len(s.parts)]
}

func (s *Shaper) write(names []byte) {
	if hasAVX512 {
		writeAVX512(s.Text, s.ends, names, s.parts, s.ids)
	} else {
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

// markAVX512 applies the common rules of [window.ids] to eight parts at a time.
// It lists the parts that need the other rules in left, and returns their number.
//
//go:noescape
func markAVX512(ids []uint64, left []uint32, names []byte, parts []part, operands *shuffleSet) int

//go:noescape
func writeAVX512(text []byte, ends []uint32, names []byte, parts []part, ids []uint64)
