//go:build !purego

package pattern

import "golang.org/x/sys/cpu"

var hasAVX512 = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasBMI2

// load fills the window from at most windowBytes of text.
func (w *window) load(text []byte) {
	switch {
	case hasAVX512:
		loadAVX512(w, text)
	case cpu.X86.HasAVX2 && len(text) > 0:
		loadAVX2(w, &text[0], len(text))
	default:
		w.loadPortable(text)
	}
}

// write copies the window's text with a * for each run of ids, and returns the length of that.
func (w *window) write(out *[writeRoom]byte, ids uint64) int {
	if hasAVX512 {
		return writeAVX512(w, out, ids)
	}
	return w.writePortable(out, ids)
}

//go:noescape
func loadAVX512(w *window, text []byte)

//go:noescape
func writeAVX512(w *window, out *[writeRoom]byte, ids uint64) int

//go:noescape
func loadAVX2(w *window, text *byte, n int)
