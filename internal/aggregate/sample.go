package aggregate

import (
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/arith"
)

// SampleSize is the most hashes in a [NameSample].
const SampleSize = 64

// A NameSample holds the lowest hashes of a dump's names, in ascending order.
// Two samples show how many names their dumps share.
type NameSample []uint64

// Shared estimates the share of the smaller dump's names that the other has too.
func (s NameSample) Shared(other NameSample) float64 {
	const fewestToJudge = 8
	// Each sample is complete only up to its own last hash.
	reach := uint64(math.MaxUint64)
	for _, sample := range []NameSample{s, other} {
		if len(sample) == SampleSize {
			reach = min(reach, sample[SampleSize-1])
		}
	}
	within := func(sample NameSample) int {
		count, found := slices.BinarySearch(sample, reach)
		return count + arith.OneIf(found)
	}
	common, smaller := 0, min(within(s), within(other))
	for _, hash := range s {
		_, found := slices.BinarySearch(other, hash)
		common += arith.OneIf(found)
	}
	if smaller < fewestToJudge && (reach != math.MaxUint64 || smaller < 2) {
		return 0
	}
	return float64(common) / float64(smaller)
}
