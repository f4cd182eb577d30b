package heavy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExactUpToTheLimit(t *testing.T) {
	table := New[int](1000)
	for i := range 3000 {
		*table.Add(fmt.Append(nil, i%1000), 7)++
	}
	assert.Zero(t, table.Bound())
	assert.Equal(t, 1000, table.Len())
	for _, row := range table.All() {
		assert.Equal(t, []int64{21, 0, 3}, []int64{row.Weight, row.Missed, int64(row.Value)})
	}
}

func TestBoundsHoldInAnyOrder(t *testing.T) {
	var names []string
	for i := range 100_000 {
		names = append(names, fmt.Sprint("light", i))
	}
	for i := range 20_000 {
		names = append(names, fmt.Sprint("heavy", i%10), fmt.Sprint("middling", i%700))
	}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		if seed > 0 { // the first round has the heavy names last
			random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		table, truth, total := New[struct{}](512), map[string]int64{}, int64(0)
		for _, name := range names {
			weight := 1 + random.Int64N(100)
			if text := append(make([]byte, 0, 64), name...); seed%2 == 0 {
				table.Add(text, weight)
			} else {
				table.AddAll(text, []Item{{Hash: Hash(text), Weight: weight, End: uint32(len(text))}}, nil)
			}
			truth[name] += weight
			total += weight
		}
		require.LessOrEqual(t, table.Len(), 512)
		require.Less(t, table.Bound(), total/100)
		for name, row := range table.All() {
			require.LessOrEqual(t, row.Weight, truth[string(name)])
			require.GreaterOrEqual(t, row.Weight+row.Missed, truth[string(name)])
			require.LessOrEqual(t, row.Missed, table.Bound())
			delete(truth, string(name))
		}
		for name, weight := range truth {
			require.LessOrEqual(t, weight, table.Bound(), name)
			require.NotContains(t, name, "heavy")
		}
	}
}

func TestLongNamesStayBounded(t *testing.T) {
	table := New[struct{}](1000)
	for i := range 5000 {
		table.Add(fmt.Append(nil, strings.Repeat("x", 10_000), i), int64(i+1))
	}
	assert.Less(t, cap(table.names), 4*1000*nameBytesPerRow)
}

func TestGroupsSumLikeNames(t *testing.T) {
	text := []byte(strings.Repeat("\x00\x00\x00a", 50))
	var items []Item
	want := map[string]int64{}
	for start := range uint32(len(text)) {
		for end := start; end < min(start+100, uint32(len(text))); end++ {
			items = append(items, Item{Weight: int64(end), Count: 1, Start: start, End: end})
			want[string(text[start:end])] += int64(end)
		}
	}
	var groups Groups
	groups.Sum(text, items)
	got := map[string]int64{}
	for i, item := range items {
		name, group := string(text[item.Start:item.End]), groups.Items[groups.Of[i]]
		require.Equal(t, Hash([]byte(name)[:len(name):len(name)]), group.Hash)
		got[name] = group.Weight
	}
	assert.Equal(t, want, got)
	assert.Len(t, groups.Items, len(want))
}

// Names are told apart by their hashes alone, and a sketch takes the top bits of those.
func TestNamesThatAreAlikeHashApart(t *testing.T) {
	const names = 300_000
	var hashes []uint64
	for i := range names / 3 {
		for _, form := range []string{"user:%d:%d", "%8[1]d%8[2]d", "%64[1]d%64[2]d"} {
			hashes = append(hashes, Hash(fmt.Appendf(nil, form, i%317, i/317)))
		}
	}
	slices.Sort(hashes)
	assert.Len(t, slices.CompactFunc(hashes, func(a, b uint64) bool { return a>>16 == b>>16 }), names)
}
