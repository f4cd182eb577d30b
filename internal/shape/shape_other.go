//go:build !amd64 || purego

package shape

func (w *window) load(text []byte) { w.loadPortable(text) }

func (s *Shaper) mark(names []byte) {
	for i := range s.parts {
		s.markOne(names, i)
	}
}

func (s *Shaper) write(names []byte) { s.writePortable(names) }
