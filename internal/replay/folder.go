package replay

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// A folder is the private place where the server runs.
type folder struct {
	path    string
	release func() // of whatever removes it should this process be killed

	mutex   sync.Mutex // guards what follows
	child   *os.Process
	removed bool
}

func newFolder() (*folder, error) {
	path, err := filepath.Abs(filepath.Join(os.TempDir(), "rdblens-replay-"+rand.Text()))
	if err != nil {
		return nil, noRoom(err)
	}
	release := removeAfterExit(path) // first, so that no signal finds the folder unwatched
	if err := os.Mkdir(path, 0o700); err != nil {
		release()
		return nil, noRoom(err)
	}
	return &folder{path: path, release: release}, nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) start(cmd *exec.Cmd) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.removed {
		return os.ErrClosed
	}
	cmd.Dir = f.path
	err := startChild(cmd)
	f.child = cmd.Process
	return err
}

func (f *folder) remove() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.removed {
		return
	}
	if f.removed = true; f.child != nil {
		_ = f.child.Kill() // fails only if it has ended
	}
	_ = os.RemoveAll(f.path) // release tries again
	f.release()
}
