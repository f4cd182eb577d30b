package memory

import "github.com/rdblens/rdblens/internal/arith"

// Redis chains entries from an array of pointers. Valkey packs seven to a bucket
// of one cache line, and chains further buckets from one that overflows.
const (
	bucketSize     = 64
	bucketEntries  = 7
	bareEntrySize  = 16 // a dictEntry with no value
	leastDictSlots = 4
)

// slotsFor returns the length of the array that a table gets when sized for n entries.
func (r *release) slotsFor(n int64) int64 {
	if r.buckets {
		return powerOfTwo((5*n + 31) / 32)
	}
	return powerOfTwo(max(n, leastDictSlots))
}

// array is the expected cost of a table's array, with n entries in it. Bare
// entries are stored in the array itself unless they collide.
func (r *release) array(slots, n int64, bare bool) cost {
	if r.buckets {
		return exact(bucketSize*slots + arith.Round(bucketSize*expectedOverflow(slots, n)))
	}
	c := exact(pointerSize * slots).plus(r.sizeOf(dictEntrySize).times(n))
	if bare {
		c = exact(pointerSize*slots + arith.Round(bareEntrySize*float64(float64(n)-expectedOccupied(slots, n)))).reportedAs(c.reported)
	}
	return c
}

// The conversions to float64 below round each product, so that no platform fuses
// it with an addition and gets another result.

// expectedOccupied returns how many slots receive any of n entries.
func expectedOccupied(slots, n int64) float64 {
	return float64(float64(slots) * (1 - chanceOfEmpty(slots, n)))
}

// expectedOverflow returns how many further buckets n entries need. Each link
// takes the place of one entry.
func expectedOverflow(slots, n int64) float64 {
	further := func(entries int64) float64 { return float64((entries - 2) / (bucketEntries - 1)) }
	switch {
	case n <= bucketEntries:
		return 0
	case slots == 1:
		return further(n)
	}
	const mostEntries = 64
	sum, chance := 0.0, chanceOfEmpty(slots, n)
	for entries := int64(1); entries <= min(n, mostEntries); entries++ {
		chance = float64(chance*float64(n-entries+1)) / float64(float64(entries)*float64(slots-1))
		if entries > bucketEntries {
			sum += float64(chance * further(entries))
		}
	}
	return float64(sum * float64(slots))
}

// chanceOfEmpty returns (1 - 1/slots)^n.
func chanceOfEmpty(slots, n int64) float64 {
	chance := 1.0
	for factor := 1 - 1/float64(slots); n > 0; n >>= 1 {
		if n&1 == 1 {
			chance = float64(chance * factor)
		}
		factor = float64(factor * factor)
	}
	return chance
}
