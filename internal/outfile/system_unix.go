//go:build unix

package outfile

import (
	"io/fs"
	"os"
	"syscall"
)

const errCrossDevice = syscall.EXDEV

// keepOwner gives file the owner and group of the one it replaces, as far as
// allowed. If the group cannot be kept, the new group gets no more than others.
func keepOwner(file *os.File, replaced fs.FileInfo) {
	old, ok := replaced.Sys().(*syscall.Stat_t)
	if !ok || file.Chown(int(old.Uid), int(old.Gid)) == nil || file.Chown(-1, int(old.Gid)) == nil {
		return
	}
	if info, err := file.Stat(); err == nil {
		perm := info.Mode().Perm()
		_ = file.Chmod(perm & (0o707 | perm&0o007<<3)) // some file systems have no permissions
	}
}
