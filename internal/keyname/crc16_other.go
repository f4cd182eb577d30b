//go:build !amd64 || purego

package keyname

func crc16(p []byte) uint16 { return crc16Portable(p) }
