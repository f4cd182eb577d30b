package module

import (
	"math"
	"math/bits"
)

// Saving returns the bytes that the last value would free if it were made again more tightly:
//
//   - a vector set of floats, with int8 quantization
//   - a filter that is under a tenth full, with room for twice its items
//   - an uncompressed series, compressed; this needs a Thorough Decoder
func (d *Decoder) Saving() (saving int64) {
	switch v := d.value.(type) {
	case *VectorSet:
		if v.Quantization == quantizations[0] {
			saving = v.VectorBytes - v.Vectors*d.server.block(v.Dimension).Bytes
		}
	case *Filter:
		if 10*v.Items < v.Capacity {
			saving = v.allocated - d.server.block(v.tableFor(max(2*v.Items, LeastCapacity))).Bytes
		}
	case *Series:
		if chunks := v.compressor.chunks; chunks > 0 {
			saving = v.ChunkBytes - chunks*(d.server.block(compressedChunkSize).Bytes+d.server.block(v.ChunkSize).Bytes)
		}
	}
	return max(saving, 0)
}

// LeastCapacity is that of the smallest filter that [Decoder.Saving] prices.
const LeastCapacity = 1000

// tableFor returns the bytes of one layer that has a capacity, and the filter's error rate.
func (f *Filter) tableFor(capacity int64) int64 {
	if f.Cuckoo {
		return 1 << bits.Len64(uint64(capacity-1))
	}
	bitsPerItem := -math.Log(min(max(f.ErrorRate, 1e-300), 1)) / (math.Ln2 * math.Ln2)
	return align(int64(math.Ceil(float64(capacity) * bitsPerItem / 8)))
}
