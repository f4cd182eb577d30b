package input

import (
	"errors"
	"io"

	"github.com/rdblens/rdblens/internal/spill"
)

// hold reads r to its end into spool, and returns a reader that replays it, its error included.
func hold(spool *spill.File, r io.Reader) io.Reader {
	start := spool.Size()
	n, err := io.Copy(spool, r)
	held := io.NewSectionReader(spool, start, n)
	if damage, ok := errors.AsType[*layerError](err); ok {
		return io.MultiReader(held, failingReader{damage})
	}
	if err != nil {
		return failingReader{err}
	}
	return held
}
