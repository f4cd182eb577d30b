// Package statedir keeps the folder that nightly runs share. One run at a time
// holds it, and each file in it is replaced whole or not at all.
package statedir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/rdblens/rdblens/internal/outfile"
	"github.com/rdblens/rdblens/internal/wording"
)

// The files of the folder.
const (
	Page          = "index.html"
	Metrics       = "rdblens.prom"
	History       = "rdblens-history"
	reportsFolder = "reports"

	lockFile = ".rdblens-lock"
)

var (
	// ErrBusy means that another run holds the folder.
	ErrBusy = errors.New("another run is using it")
	// ErrForeign means that a file with one of the folder's names is someone else's.
	ErrForeign = &wording.Error{Text: func() string { return wording.Say("package nightly") + " did not write it, and will not replace it" }}
)

// marks are what each result has near its start, if a nightly run wrote it.
var marks = map[string]string{Page: `<p class="kind">Nightly backup check</p>`, Metrics: "# HELP rdblens_complete "}

// A Dir is a folder that this run holds.
type Dir struct {
	path string
	lock *flock.Flock
}

// Exists reports whether a run has held the folder before.
func Exists(path string) bool {
	_, err := os.Stat(filepath.Join(path, lockFile))
	return err == nil
}

// Open makes the folder if need be, and waits some time for any other run to
// let go of it. The system does that for a run that is killed.
func Open(path string, wait time.Duration) (*Dir, error) {
	if err := os.MkdirAll(filepath.Join(path, reportsFolder), 0o777); err != nil {
		return nil, err
	}
	d := &Dir{path, flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	if _, err := d.lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s: %w", path, ErrBusy)
	} else if err != nil {
		return nil, err
	}
	d.removeTemporaryFiles()
	return d, nil
}

// Close lets go of the folder.
func (d *Dir) Close() { _ = d.lock.Close() } // so does the end of the process

// Path returns the path of a file in the folder.
func (d *Dir) Path(name ...string) string { return filepath.Join(append([]string{d.path}, name...)...) }

var temporaryName = regexp.MustCompile(`^\.rdblens-[A-Z2-7]{26}\.partial$`)

// removeTemporaryFiles clears away what a killed run was writing.
func (d *Dir) removeTemporaryFiles() {
	for _, folder := range []string{".", reportsFolder} {
		entries, _ := os.ReadDir(d.Path(folder))
		for _, entry := range entries {
			if temporaryName.MatchString(entry.Name()) {
				_ = os.Remove(d.Path(folder, entry.Name())) // one that stays does no harm
			}
		}
	}
}

// Write replaces a file with what produce writes.
func (d *Dir) Write(name string, produce func(io.Writer) error) error {
	file, err := outfile.Create(d.Path(name), 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := produce(file); err != nil {
		return err
	}
	return file.CommitAlone()
}

// WriteBytes replaces a file with some content.
func (d *Dir) WriteBytes(name string, content []byte) error {
	return d.Write(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Withdraw replaces the [Page] or the [Metrics] with a notice that there is no
// result. If that fails, as on a full disk, it removes the old result or empties it.
func (d *Dir) Withdraw(name string, notice func(io.Writer) error) error {
	if old, err := os.ReadFile(d.Path(name)); err == nil && len(old) > 0 && !bytes.Contains(old, []byte(marks[name])) {
		return fmt.Errorf("%s: %w", d.Path(name), ErrForeign)
	}
	if d.Write(name, notice) == nil {
		return nil
	}
	// Emptying keeps a link, and works where only the folder is closed to this user.
	if err := os.Truncate(d.Path(name), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(d.Path(name)) // the write below says what is wrong
	}
	return d.Write(name, notice) // there may be room now
}
