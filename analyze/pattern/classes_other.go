//go:build !amd64 || purego

package pattern

func (w *window) load(text []byte) { w.loadPortable(text) }
