package lists

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSortLargeIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 60 {
		list := make([][2]int, n)
		for i := range list {
			list[i] = [2]int{random.IntN(10), i}
		}
		want := slices.Clone(list)
		slices.SortStableFunc(want, func(a, b [2]int) int { return a[0] - b[0] })
		SortLarge(list, func(item *[2]int) int { return item[0] })
		assert.Equal(t, want, list)
	}
}
