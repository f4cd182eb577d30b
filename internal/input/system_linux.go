package input

import (
	"os"
	"strconv"
	"strings"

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

// canAllocate reports whether the limits of the process, and of its container, allow so many more bytes.
func canAllocate(size int64) bool {
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // absent or "max" if there is no limit
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit < size {
		return false
	}
	trial, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(trial) == nil
}
