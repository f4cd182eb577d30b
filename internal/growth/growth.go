// Package growth ranks rows by the memory that they gained or lost.
package growth

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/lists"
)

// Unbounded stands for an amount with no known limit. A few can be added up without overflow.
const Unbounded = math.MaxInt64 / 4

// A Row has gained some bytes, or lost them if they are negative.
type Row interface{ Bytes() int64 }

// Sorted puts the largest growth first, and keeps the order of ties.
func Sorted[R Row](rows []R) []R {
	slices.SortStableFunc(rows, func(a, b R) int { return cmp.Compare(b.Bytes(), a.Bytes()) })
	return rows
}

// Largest returns the n rows that changed most, up or down, by the size
// of the change. It counts the other rows that changed.
func Largest[R Row](rows []R, n int) (largest []R, more int) {
	changed := slices.DeleteFunc(append([]R{}, rows...), func(row R) bool { return row.Bytes() == 0 })
	size := func(row R) int64 { return max(row.Bytes(), -row.Bytes()) }
	slices.SortStableFunc(changed, func(a, b R) int { return cmp.Compare(size(b), size(a)) })
	return lists.Head(changed, n), max(len(changed)-n, 0)
}
