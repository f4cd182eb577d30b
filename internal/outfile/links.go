package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40 // as Linux

// followLinks returns what path leads to. Unlike filepath.EvalSymlinks, it
// accepts a link whose target does not exist yet, and stops at a descriptor.
func followLinks(path string) (string, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 || isDescriptor(path) {
			return path, nil //nolint:nilerr // opening the path reports the problem
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		path = next
	}
	return "", errors.New("too many levels of symbolic links")
}

// isDescriptor reports whether path names an open file of a process, as
// /dev/stdout does. Replacing the file behind it would cut off whoever holds it open.
func isDescriptor(path string) bool {
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	return err == nil && (dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && filepath.Base(dir) == "fd")
}
