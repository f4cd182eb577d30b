package shortlist

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEqualsStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byFirst := func(a, b [2]int) int { return a[0] - b[0] }
	for _, limit := range []int{0, 1, 7, 500, 2000} {
		list, all := New(limit, byFirst), [][2]int{}
		for i := range 1000 {
			all = append(all, [2]int{random.IntN(50), i})
			list.Add(all[i])
		}
		slices.SortStableFunc(all, byFirst)
		assert.Equal(t, all[:min(limit, len(all))], list.Sorted())
	}
}
