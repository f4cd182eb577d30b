//go:build !purego

package crc64

import "golang.org/x/sys/cpu"

var canFold = cpu.ARM64.HasPMULL

// updateWide adds nothing: arm64 has no wider registers for this.
func updateWide(crc uint64, p []byte) (uint64, []byte) { return crc, p }
