package outfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var errInterrupted = errors.New("interrupted")

// pending tracks the temporary files that exist, for DiscardAll.
var pending struct {
	sync.Mutex
	files       map[string]*os.File
	interrupted bool
}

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

// createTemp creates a file beside target. Its name ends in PartialSuffix, so
// that neither a scan for dumps nor a glob such as *.prom takes it for a result.
func createTemp(target string, perm fs.FileMode) (*os.File, string, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.interrupted {
		return nil, "", errInterrupted
	}
	// Split, unlike Dir, leaves "link/.." for the system to resolve.
	dir, _ := filepath.Split(target)
	name := dir + ".rdblens-" + rand.Text() + PartialSuffix
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, "", err
	}
	if pending.files == nil {
		pending.files = map[string]*os.File{}
	}
	pending.files[name] = file
	return file, name, nil
}

// moveTemp renames a closed temporary file to destination.
func moveTemp(name, destination string) error {
	err := renameTemp(name, destination)
	if !errors.Is(err, errCrossDevice) {
		return err
	}
	// The partial result belongs beside a link whose target is on another file system.
	second, err := copyTemp(name, destination)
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
func copyTemp(name, destination string) (string, error) {
	src, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return "", err
	}
	dst, second, err := createTemp(destination, info.Mode().Perm())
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
