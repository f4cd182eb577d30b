// Package arith has the arithmetic that several packages share.
package arith

import (
	"math"
	"math/bits"
	"slices"
)

// OneIf turns a condition into a number, which compiles without a branch.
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

// Average divides to the nearest whole number. A count of 0 is taken as 1.
func Average(sum, count int64) int64 { return (sum + count/2) / max(count, 1) }

// Round returns the nearest whole number.
func Round(x float64) int64 { return int64(math.Round(x)) }

// Median returns the middle value, or the mean of the middle two. There must be at least one.
func Median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Product multiplies without overflowing.
func Product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}
