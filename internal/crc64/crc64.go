// Package crc64 computes the checksum that ends an RDB file: CRC-64/Jones,
// reflected, with a start value of 0 and no final inversion.
package crc64

import (
	"hash/crc64"
	"sync"
)

// polynomial is the Jones polynomial, bit-reflected and without its x^64 term.
const polynomial = 0x95ac9329ac4bc9b5

var table = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(polynomial) })

// Update returns crc with the bytes of p added. The checksum of no bytes is 0.
func Update(crc uint64, p []byte) uint64 {
	// hash/crc64 inverts the value on the way in and out; Redis does not.
	return ^crc64.Update(^crc, table(), p)
}
