// Package arith has the integer arithmetic that several packages share.
package arith

import (
	"math"
	"math/bits"
)

func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// AtLeast reports whether part is at least a percentage of whole.
func AtLeast(part, whole int64, percent float64) bool {
	return float64(part)*100 >= float64(whole)*percent
}

func Average(sum, count int64) int64 { return (sum + count/2) / max(count, 1) }

// Product multiplies without overflowing.
func Product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}
