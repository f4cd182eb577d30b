//go:build !amd64 || purego

package crc16

func fold([]uint16, []byte, []uint32) int { return 0 }
