//go:build unix

package replay

import (
	"os/exec"
	"syscall"
)

// removeAfterExit has a shell remove the folder once this process has ended,
// however it does, or has called release. Without a shell, it does nothing.
func removeAfterExit(path string) (release func()) {
	cmd := exec.Command("/bin/sh", "-c", `read -r never; command -p rm -rf -- "$0"`, path)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a signal to the whole job
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = pipe.Close()
		_ = cmd.Wait() // there is nothing more to try
	}
}
