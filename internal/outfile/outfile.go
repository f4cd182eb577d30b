// Package outfile writes a result file whole or not at all.
//
// Bytes go to a hidden temporary file beside the target, which is renamed onto
// the target only when they are all on disk. A kill, a full disk or a failed
// run therefore leaves an earlier result as it was.
package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// partialSuffix marks the name of an incomplete result.
const partialSuffix = ".partial"

// PartialName returns the name under which an incomplete result for path is
// kept. A page or text keeps its extension, so that it opens with a click. Data
// does not, so that a glob such as *.parquet never takes it for a whole result.
// Spark and pyarrow read every file of a folder that does not start with _ or a dot.
func PartialName(path string) string {
	switch ext := filepath.Ext(path); strings.ToLower(ext) {
	case ".html", ".htm", ".txt":
		return strings.TrimSuffix(path, ext) + partialSuffix + ext
	case ".parquet":
		dir, name := filepath.Split(path)
		return dir + "_" + name + partialSuffix
	}
	return path + partialSuffix
}

// File is an output being written. End it with Commit, CommitPartial or Discard.
type File struct {
	path   string // as the user gave it
	target string // path with its symbolic links followed
	perm   fs.FileMode
	temp   string // empty when writing straight to a device or pipe
	file   *os.File
	err    error // the first write error, which forbids a commit
	ended  bool
}

// Create starts the file at path. It gets the permissions perm, less the umask,
// and is open to nobody to whom an existing file is closed.
//
// A target that cannot be replaced (a device, a pipe, /dev/stdout) is written
// directly, and all three ways of ending then merely close it.
func Create(path string, perm fs.FileMode) (*File, error) {
	f := &File{path: path, perm: perm}
	if err := f.open(); err != nil {
		return nil, f.describe(err)
	}
	return f, nil
}

func (f *File) open() (err error) {
	if f.target, err = followLinks(f.path); err != nil {
		return err
	}
	existing, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case existing.IsDir():
		return errors.New("is a directory")
	case !existing.Mode().IsRegular() || isDescriptor(f.target):
		// Appending keeps what `>> log` already holds.
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	f.file, f.temp, err = createTemp(f.target, f.perm, f.target)
	return err
}

// Write implements io.Writer. After one error every later call fails too.
func (f *File) Write(p []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.file.Write(p)
	f.err = f.describe(err)
	return n, f.err
}

// Direct reports whether the target is a device or pipe, for which
// CommitPartial makes no file of its own.
func (f *File) Direct() bool { return f.temp == "" }

// Commit puts the file in place and removes the partial result of an earlier run.
func (f *File) Commit() error {
	if err := f.CommitAlone(); err != nil || f.Direct() {
		return err
	}
	// The result is in place, so a leftover that cannot be removed is no failure.
	_ = os.Remove(PartialName(f.path))
	return nil
}

// CommitAlone puts the file in place, and touches no other.
func (f *File) CommitAlone() error { return f.finish(f.target) }

// CommitPartial keeps what was written under the PartialName, and
// leaves the path itself as it was.
func (f *File) CommitPartial() error { return f.finish(PartialName(f.path)) }

// Discard drops what was written. After a commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	if f.ended {
		return
	}
	f.ended = true
	_ = f.file.Close() // the content no longer matters
	removeTemp(f.temp)
}

func (f *File) finish(destination string) error {
	if f.ended {
		return f.describe(fs.ErrClosed)
	}
	defer f.Discard()
	if f.err != nil {
		return f.err
	}
	if f.Direct() {
		return f.describe(f.file.Close())
	}
	if err := f.file.Sync(); err != nil {
		return f.describe(err)
	}
	if err := f.file.Close(); err != nil {
		return f.describe(err)
	}
	if err := f.moveTemp(destination); err != nil {
		return f.describe(err)
	}
	syncDir(filepath.Dir(destination))
	return nil
}

// describe names the user's path in err, in place of the temporary one.
func (f *File) describe(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// syncDir makes a rename survive a power cut, where the system allows it.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
