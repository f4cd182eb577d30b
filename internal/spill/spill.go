// Package spill keeps data that may outgrow memory in private temporary files.
package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/rdblens/rdblens/internal/outfile"
)

// A File is a temporary file that is made on first use. The zero value is
// ready. Its first error sticks, so that callers may check [File.Err] late.
type File struct {
	file *os.File
	size int64
	err  atomic.Pointer[error] // reads may overlap
}

// Append adds p to the end of the file.
func (f *File) Append(p []byte) {
	if f.file == nil && f.Err() == nil {
		file, err := outfile.Scratch()
		f.file = file
		f.fail(err)
	}
	if f.Err() == nil {
		_, err := f.file.WriteAt(p, f.size)
		f.fail(err)
	}
	f.size += int64(len(p))
}

// Write is [File.Append] as an io.Writer.
func (f *File) Write(p []byte) (int, error) {
	if f.Append(p); f.Err() != nil {
		return 0, f.Err()
	}
	return len(p), nil
}

// Size returns the number of bytes appended.
func (f *File) Size() int64 { return f.size }

// ReadAt implements io.ReaderAt for bytes that were appended.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.Err() == nil && len(p) > 0 {
		n, err = f.file.ReadAt(p, offset)
		f.fail(err)
	}
	return n, f.Err()
}

// Err returns the first failure to write or read.
func (f *File) Err() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Close removes the file.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // the content no longer matters
	}
}

// ErrFailed is in every error of a temporary file.
var ErrFailed = errors.New("cannot keep a temporary file")

func (f *File) fail(err error) {
	if err == nil {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	f.err.CompareAndSwap(nil, new(fmt.Errorf("%w in %s (TMPDIR names another folder): %w", ErrFailed, os.TempDir(), err)))
}
