//go:build (!amd64 && !arm64) || purego

package crc64

// updateBulk adds nothing, and leaves all of p to the tables.
func updateBulk(crc uint64, p []byte) (uint64, []byte) { return crc, p }
