//go:build unix

package access

import (
	"io/fs"
	"os"
	"sync"
	"syscall"
)

func create(name string, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
}

// CreateScratch makes a private file that the system removes when it is closed, however the process ends.
func CreateScratch(name string) (*os.File, error) {
	file, err := create(name, Private)
	if err == nil {
		_ = os.Remove(name) // it was just made there
	}
	return file, err
}

// createLike starts with a private file, and opens it up only once it has the
// model's group and access list. So a step that fails leaves it narrower.
func createLike(name string, perm fs.FileMode, like string, model fs.FileInfo) (*os.File, error) {
	perm &= model.Mode().Perm() &^ umask()
	file, err := create(name, perm&Private)
	if err != nil {
		return nil, err
	}
	owner, known := model.Sys().(*syscall.Stat_t)
	sameGroup := known && (file.Chown(int(owner.Uid), int(owner.Gid)) == nil || file.Chown(-1, int(owner.Gid)) == nil)
	if !sameGroup {
		common := perm & (perm >> 3) & 0o007 // people move between the group and the others
		perm = perm&0o700 | common<<3 | common
	}
	if perm&0o077 != 0 && copyACL(file, like, sameGroup) {
		_ = file.Chmod(perm) // some file systems have no permissions
	}
	return file, nil
}

var umaskLock sync.Mutex

// umask can only be read by setting it. A file created meanwhile is private.
func umask() fs.FileMode {
	umaskLock.Lock()
	defer umaskLock.Unlock()
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return fs.FileMode(mask)
}
