package access

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// copyACL replaces the POSIX access list that file took from its folder with
// that of the file like, and reports whether it could. A list cannot be moved to
// another group, to which it would then give the rights of the first.
func copyACL(file *os.File, like string, sameGroup bool) bool {
	const attribute, longest = "system.posix_acl_access", 64 << 10
	absent := func(err error) bool { return errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP) }
	list := make([]byte, longest)
	size, err := unix.Getxattr(like, attribute, list)
	if absent(err) {
		err = unix.Fremovexattr(int(file.Fd()), attribute)
		return err == nil || absent(err)
	}
	return err == nil && sameGroup && unix.Fsetxattr(int(file.Fd()), attribute, list[:size], 0) == nil
}
