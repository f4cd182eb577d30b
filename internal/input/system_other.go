//go:build !linux

package input

import "os"

// enlargePipe does nothing: only Linux lets a reader resize a pipe.
func enlargePipe(*os.File) {}

func canAllocate(int64) bool { return true }
