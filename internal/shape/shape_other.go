//go:build !amd64 || purego

package shape

func (w *window) load(text []byte) { w.loadPortable(text) }

func (s *Shaper) mark(names []byte) { s.markPortable(names) }

func (s *Shaper) write(names []byte) { s.writePortable(names) }
