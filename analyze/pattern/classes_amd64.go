//go:build !purego

package pattern

import "golang.org/x/sys/cpu"

// load fills the window from at most windowBytes of text.
func (w *window) load(text []byte) {
	if !cpu.X86.HasAVX2 || len(text) == 0 {
		w.loadPortable(text)
		return
	}
	loadAVX2(w, &text[0], len(text))
}

//go:noescape
func loadAVX2(w *window, text *byte, n int)
