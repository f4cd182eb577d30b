// Package spill keeps data that may outgrow memory in private temporary files.
package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rdblens/rdblens/internal/outfile"
)

// A File is a temporary file that is made on first use. The zero value is
// ready. Its first error sticks, so that callers may check [File.Err] late.
type File struct {
	file *os.File
	size int64
	err  error
}

// Append adds p to the end of the file.
func (f *File) Append(p []byte) {
	if f.file == nil && f.err == nil {
		file, err := outfile.Scratch()
		f.file = file
		f.fail(err)
	}
	if f.err == nil {
		_, err := f.file.WriteAt(p, f.size)
		f.fail(err)
	}
	f.size += int64(len(p))
}

// Write is [File.Append] as an io.Writer.
func (f *File) Write(p []byte) (int, error) {
	if f.Append(p); f.err != nil {
		return 0, f.err
	}
	return len(p), nil
}

// Size returns the number of bytes appended.
func (f *File) Size() int64 { return f.size }

// ReadAt implements io.ReaderAt for bytes that were appended.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.err == nil && len(p) > 0 {
		n, err = f.file.ReadAt(p, offset)
		f.fail(err)
	}
	return n, f.err
}

// Err returns the first failure to write or read.
func (f *File) Err() error { return f.err }

// Close removes the file.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // the content no longer matters
	}
}

// ErrFailed is in every error of a temporary file.
var ErrFailed = errors.New("cannot keep a temporary file")

func (f *File) fail(err error) { f.err = explain(err) }

func explain(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%w in %s (TMPDIR names another folder): %w", ErrFailed, os.TempDir(), err)
}
