//go:build !amd64 || purego

package pattern

func (w *window) load(text []byte) { w.loadPortable(text) }

func (w *window) write(out *[writeRoom]byte, ids uint64) int { return w.writePortable(out, ids) }
