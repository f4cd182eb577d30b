package replay

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// startChild starts a process that ends with the calling thread, and is the
// first to be killed if memory runs out: a live server may be on this machine.
func startChild(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err := cmd.Start()
	if err == nil {
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", cmd.Process.Pid), []byte("1000"), 0) // a sandbox may forbid it
	}
	return err
}

// freeMemory returns how many bytes can be had without swapping, or 0 if that is not known.
func freeMemory() int64 {
	text, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := strings.Cut(string(text), "MemAvailable:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	text, _ = os.ReadFile("/sys/fs/cgroup/memory.max") // of a container
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return min(kilobytes<<10, limit)
	}
	return kilobytes << 10
}
