package input

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// A spool keeps streams for later in one private temporary file, made on first use.
type spool struct {
	file *os.File
	size int64
}

// hold reads r to its end and returns a reader that replays it, its error included.
func (s *spool) hold(r io.Reader) io.Reader {
	if s.file == nil {
		file, err := os.CreateTemp("", "rdblens-*.partial")
		if err != nil {
			return spoolFailure(err)
		}
		s.file = file
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(file.Name())
	}
	start := s.size
	n, err := io.Copy(s.file, r)
	s.size += n
	held := io.NewSectionReader(s.file, start, n)
	if damage, ok := errors.AsType[*layerError](err); ok {
		return io.MultiReader(held, failingReader{damage})
	}
	if err != nil {
		return spoolFailure(err)
	}
	return held
}

func spoolFailure(err error) io.Reader {
	return failingReader{fmt.Errorf("cannot keep it in %s until the end of the archive (%w); unpack the archive first",
		os.TempDir(), withoutPath(err))}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
