package input

import (
	"cmp"
	"fmt"
	"io"

	"github.com/rdblens/rdblens/internal/spill"
)

// Spooled returns a File that can be read more than once. A pipe is first copied
// to spool, which must stay open for as long as the File is used.
func (f File) Spooled(spool *spill.File) (File, error) {
	if f.copy = restOfFile(f.stdin); f.copy != nil || f.err != nil || f.stdin == nil && f.Size >= 0 {
		return f, nil
	}
	source, done, err := f.open()
	if err != nil {
		return f, nil // Each reports it as damage, beside the other files.
	}
	defer done()
	start := spool.Size()
	if _, err := io.Copy(spool, source); cmp.Or(err, spool.Err()) != nil {
		return f, &Error{Name: f.Name, Err: fmt.Errorf("keeping a copy to read twice: %w", cmp.Or(err, spool.Err()))}
	}
	f.copy = io.NewSectionReader(spool, start, spool.Size()-start)
	return f, nil
}
