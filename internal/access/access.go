// Package access creates files that no more people can read than should.
//
// Permission bits alone do not settle that: where a file has an access control
// list, its group bits are the list's upper bound, and Windows has only the list.
package access

import (
	"io/fs"
	"os"
)

// Private is the permission of a file that only its owner may open.
const Private fs.FileMode = 0o600

// Create makes a new file with the permissions perm, less the umask. If a
// regular file exists at the path like, the new one is also closed to everyone
// to whom that is closed, from its first moment.
func Create(name string, perm fs.FileMode, like string) (*os.File, error) {
	model, err := os.Stat(like)
	if err != nil || !model.Mode().IsRegular() {
		return create(name, perm)
	}
	return createLike(name, perm, like, model)
}
