package heavy

import (
	"fmt"
	"math/rand/v2"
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
			} else if seed == 1 {
				table.AddMany(text, weight, 3)
			} else {
				table.AddAll(text, []Item{{Weight: weight, End: uint32(len(text))}}, make([]Item, 1))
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

func TestWhatFollowsANameDoesNotMatter(t *testing.T) {
	text := []byte(strings.Repeat("0123456789", 8))
	for size := range 40 {
		alone := append(make([]byte, 0, size), text[:size]...)
		other := append(append([]byte{}, alone...), strings.Repeat("x", Slack)...)
		assert.Equal(t, Hash(alone), Hash(text[:size]))
		table := New[struct{}](10)
		for _, name := range [][]byte{other[:size], text[:size], other[:size+1], text[:size+1]} {
			table.AddAll(name, []Item{{Weight: 1, End: uint32(len(name))}}, make([]Item, 1))
		}
		assert.Equal(t, 3, table.Len())
	}
}

func TestAssemblyAgreesWithPortableCode(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	text, items := make([]byte, 200+Slack), make([]Item, 2000)
	for i := range text {
		text[i] = byte(random.IntN(2))
	}
	for i := range items {
		start := random.Uint32N(40)
		items[i] = Item{Weight: random.Int64N(1000), Start: start, End: start + random.Uint32N(40)}
	}
	table := New[struct{}](5000)
	table.AddAll(text, items, make([]Item, len(items)))
	fast, portable := table.recent, table.recent
	rest := addRecent(&fast, make([]Item, len(items)), text, items)
	assert.Equal(t, addRecentPortable(&portable, make([]Item, len(items)), text, items), rest)
	assert.Equal(t, portable, fast)
	assert.Less(t, len(rest), len(items))
}
