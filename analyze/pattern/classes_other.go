//go:build !amd64 || purego

package pattern

import "github.com/rdblens/rdblens/internal/heavy"

func (w *window) load(text []byte) { w.loadPortable(text) }

func (w *window) write(out *[writeRoom]byte, ids uint64) int { return w.writePortable(out, ids) }

func (*Namer) appendBlocks(dst, _ []byte, _ []uint32, _ []heavy.Item) ([]byte, int) { return dst, 0 }
