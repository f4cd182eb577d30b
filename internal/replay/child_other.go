//go:build !linux

package replay

import "os/exec"

// If this process is killed, the server goes on to the SHUTDOWN that ends its log.
func startChild(cmd *exec.Cmd) error { return cmd.Start() }

func freeMemory() int64 { return 0 }
