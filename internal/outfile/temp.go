package outfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rdblens/rdblens/internal/access"
)

var errInterrupted = errors.New("interrupted")

// pending tracks the temporary files that exist, for DiscardAll.
var pending = struct {
	sync.Mutex
	files       map[string]*os.File
	interrupted bool
}{files: map[string]*os.File{}}

// DiscardAll removes the temporary file of every unfinished File, and makes
// later attempts to create or commit one fail. A signal handler calls it, from
// any goroutine, just before the process exits.
func DiscardAll() {
	pending.Lock()
	defer pending.Unlock()
	pending.interrupted = true
	for name, file := range pending.files {
		_ = file.Close() // Windows cannot remove an open file
		_ = os.Remove(name)
	}
	clear(pending.files)
}

// Scratch makes a private file that the system removes when it is closed. It has
// a name for a moment, during which DiscardAll waits, lest the process exit and leave it.
func Scratch() (*os.File, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.interrupted {
		return nil, errInterrupted
	}
	return access.CreateScratch(filepath.Join(os.TempDir(), "rdblens-"+rand.Text()+partialSuffix))
}

// createTemp creates a file beside target, no wider than the file like. Its name ends in
// partialSuffix, so that neither a scan for dumps nor a glob such as *.prom takes it for a result.
func createTemp(target string, perm fs.FileMode, like string) (*os.File, string, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.interrupted {
		return nil, "", errInterrupted
	}
	// Split, unlike Dir, leaves "link/.." for the system to resolve.
	dir, _ := filepath.Split(target)
	name := dir + ".rdblens-" + rand.Text() + partialSuffix
	file, err := access.Create(name, perm, like)
	if err != nil {
		return nil, "", err
	}
	pending.files[name] = file
	return file, name, nil
}

// moveTemp renames the closed temporary file to destination.
func (f *File) moveTemp(destination string) error {
	_, err := os.Lstat(destination)
	if destination == f.target || err != nil && f.target == f.path {
		return renameTemp(f.temp, destination)
	}
	// The temporary file was made to replace the target. A partial result may
	// replace a narrower file, or lie beside a link to another file system.
	like := destination
	if err != nil {
		like = f.temp
	}
	second, err := copyTemp(f.temp, destination, like)
	defer removeTemp(second)
	if err != nil {
		return err
	}
	return renameTemp(second, destination)
}

func renameTemp(name, destination string) error {
	pending.Lock()
	defer pending.Unlock()
	if pending.interrupted {
		return errInterrupted
	}
	if err := os.Rename(name, destination); err != nil {
		return err
	}
	delete(pending.files, name)
	return nil
}

// copyTemp copies a temporary file to a new one beside destination, and returns that one's name.
func copyTemp(name, destination, like string) (string, error) {
	src, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return "", err
	}
	dst, second, err := createTemp(destination, info.Mode().Perm(), like)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(dst, src)
	return second, errors.Join(err, dst.Sync(), dst.Close())
}

func removeTemp(name string) {
	pending.Lock()
	defer pending.Unlock()
	if _, ok := pending.files[name]; ok {
		_ = os.Remove(name)
		delete(pending.files, name)
	}
}
