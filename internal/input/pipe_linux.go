package input

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeSize is the most that Linux grants an ordinary user by default.
const pipeSize = 1 << 20

// enlargePipe lets the writer of a pipe run further ahead than the usual 64 KiB,
// which saves most of the context switches. On any other file it has no effect.
func enlargePipe(file *os.File) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}
