//go:build !amd64 || purego

package pattern

func (w *window) load(text []byte) { w.loadPortable(text) }

func (w *window) write(out *[writeRoom]byte, ids uint64) int { return w.writePortable(out, ids) }

func (s *stencilSet) fit(numbers []uint16, text []byte, bounds []uint32) {
	s.fitPortable(numbers, text, bounds)
}
