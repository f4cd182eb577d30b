//go:build !amd64 || purego

package keyname

func foldSlots([]uint16, []byte, []uint32) int { return 0 }
