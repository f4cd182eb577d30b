//go:build !amd64 || purego

package parser

func decodeLZFFast(_ []byte, end, _ int, _ []byte) (used, newEnd int) { return 0, end }

const hasFastLZF = false
