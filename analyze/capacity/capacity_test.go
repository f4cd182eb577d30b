package capacity

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
)

func capacityOf(t *testing.T, settings summary.Settings, options Options, names ...string) *Capacity {
	t.Helper()
	var merger aggregate.Merger
	for _, name := range names {
		dump, err := os.Open(fixtures.Path(name))
		require.NoError(t, err)
		summary, err := analyze.Summarize(dump, settings, summary.Options{Name: name, Compare: options.Compare, Parallel: true})
		require.NoError(t, err)
		require.NoError(t, dump.Close())
		require.NoError(t, merger.Add(summary))
	}
	capacity, err := New(merger.Summary(), options)
	require.NoError(t, err)
	return capacity
}

var clusterFixtures = []string{"cluster/shard0.rdb", "cluster/shard1.rdb", "cluster/shard2.rdb"}

func TestComparisonEqualsOnePassForEachTarget(t *testing.T) {
	filtered := summary.DefaultSettings()
	filtered.Filter.MinElements = 3
	for _, settings := range []summary.Settings{summary.DefaultSettings(), filtered} {
		for _, names := range [][]string{{"types/redis-6.2.6.rdb"}, {"types/redis-8.8.0.rdb"}, clusterFixtures} {
			all := capacityOf(t, settings, Options{Compare: true}, names...)
			require.GreaterOrEqual(t, len(all.Releases), 8)
			best := all.Releases[slices.IndexFunc(all.Releases, func(row Comparison) bool { return row.Best })]
			assert.True(t, best.Loads)
			for _, row := range all.Releases {
				assert.False(t, row.Loads && row.RestoreBytes < best.RestoreBytes || row.Current && row.Change != 0, row.Target)
				targeted := settings
				targeted.Sizing.Target = row.Target
				one := capacityOf(t, targeted, Options{}, names...)
				assert.Equal(t, one.Bytes, row.RestoreBytes, "%s on %s", names, row.Target)
				assert.Equal(t, one.Bytes-all.Bytes, row.Change)
				assert.Equal(t, one.Totals.Memory, row.Memory)
				assert.Equal(t, one.Loads, row.Loads)
			}
		}
	}
}

func TestComparisonSurvivesAnUnreadableShard(t *testing.T) {
	dump, err := os.Open(fixtures.Path("demo.rdb"))
	require.NoError(t, err)
	defer dump.Close()
	sum, err := analyze.Summarize(dump, summary.DefaultSettings(), summary.Options{Compare: true})
	require.NoError(t, err)
	var merger aggregate.Merger
	require.NoError(t, merger.Add(analyze.Unreadable("gone.rdb", os.ErrNotExist, summary.DefaultSettings())))
	require.NoError(t, merger.Add(sum))
	c, err := New(merger.Summary(), Options{Compare: true})
	require.NoError(t, err)
	assert.False(t, c.Complete || c.Loads)
	require.NotEmpty(t, c.Releases)
	assert.False(t, slices.ContainsFunc(c.Releases, func(row Comparison) bool { return row.Loads || row.RestoreBytes == 0 }))
}

// The bounds are those that redis-cli prints.
func TestEvenSplit(t *testing.T) {
	assert.Equal(t, []int{16384}, evenSplit(1))
	assert.Equal(t, []int{5461, 10923, 16384}, evenSplit(3))
	assert.Equal(t, []int{2341, 4681, 7022, 9362, 11703, 14043, 16384}, evenSplit(7))
	for shards := 1; shards <= MaxShards; shards++ {
		require.IsIncreasing(t, append([]int{0}, evenSplit(shards)...))
	}
}

func TestBalancedSplitIsTheBest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// best tries every way to cut the rows into ranges.
	var best func(rows aggregate.Slots, shards int) int64
	best = func(rows aggregate.Slots, shards int) int64 {
		least, first := int64(1<<62), int64(0)
		for i, row := range rows {
			if first += row.Memory; shards > 1 {
				least = min(least, max(first, best(rows[i+1:], shards-1)))
			}
		}
		return min(least, first)
	}
	for range 300 {
		var rows aggregate.Slots
		start := random.IntN(2) * (keyname.Slots - 12) // at either end, where ranges run short
		for slot := range 12 {
			if random.IntN(3) > 0 {
				rows = append(rows, summary.SlotRow{Slot: start + slot, Tally: summary.Tally{Keys: 1, Memory: 1 + random.Int64N(1<<random.IntN(12))}})
			}
		}
		shards := 1 + random.IntN(5)
		ends := balancedSplit(rows, shards)
		require.Len(t, ends, shards)
		require.IsIncreasing(t, append([]int{0}, ends...))
		require.Equal(t, best(rows, shards), fullestOf(tally(rows, ends)).Memory, "%v over %d", rows, shards)
	}
}

func TestShardsOfARealCluster(t *testing.T) {
	c := capacityOf(t, summary.DefaultSettings(), Options{Shards: 3, Top: 10}, clusterFixtures...)
	for i, name := range clusterFixtures {
		assert.Len(t, fixtures.Answers(name).Keys, int(c.Even[i].Keys))
		assert.Equal(t, c.Sources[i].Memory, c.Even[i].Memory)
	}
	assert.Less(t, c.FullestBalanced, c.FullestEven)
	require.Len(t, c.HeavySlots, 1)
	require.Len(t, c.HeavySlots[0].Tags, 1)
	assert.EqualValues(t, "studio", c.HeavySlots[0].Tags[0].Name)

	c = capacityOf(t, summary.DefaultSettings(), Options{Shards: 8, Top: 10}, "demo.rdb")
	require.NotEmpty(t, c.HeavySlots)
	assert.True(t, c.HeavySlots[0].OverShare)
	assert.Equal(t, "show:1042:notes", string(c.HeavySlots[0].BigKeys[0].Name))
	assert.Equal(t, c.HeavySlots[0].Memory, c.FullestBalanced)
}

func TestShardsQualifyTheVerdictOnOtherDatabases(t *testing.T) {
	dump := testdump.New().Release("7.4.7").Text("a", "1").DB(2).Text("b", "1").Bytes()
	sum, err := analyze.Summarize(bytes.NewReader(dump), summary.DefaultSettings(), summary.Options{})
	require.NoError(t, err)
	for shards, reason := range map[int]string{0: "", 3: "not into a Redis cluster, which has only database 0"} {
		c, err := New(sum, Options{Shards: shards})
		require.NoError(t, err)
		assert.Equal(t, reason, c.LoadReason)
	}
}

func TestMachineCoversItsItems(t *testing.T) {
	c := capacityOf(t, summary.DefaultSettings(), Options{}, "demo.rdb")
	m := c.Machine
	assert.Equal(t, c.Bytes, m.Within[0].Bytes)
	assert.Greater(t, m.MaxMemory, c.UsedMemory)
	assert.InDelta(t, sumOf(m.Within)+mebibyte/2, m.MaxMemory, mebibyte/2)
	assert.InDelta(t, m.MaxMemory+sumOf(m.Beyond)+gibibyte/2, m.RAM, gibibyte/2)
	assert.Nil(t, m.Configured)

	settings, config := summary.DefaultSettings(), redisconf.Default()
	config.MaxMemory, config.ReplBacklog, settings.Sizing.Config = c.Bytes, 64<<20, &config
	m = capacityOf(t, settings, Options{}, "demo.rdb").Machine
	assert.False(t, m.Configured.Fits, "the empty server comes on top")
	assert.True(t, slices.ContainsFunc(m.Within, func(a Allowance) bool { return a.Bytes == 64<<20 }))
}

func TestMachineAllowsForWhatTheDumpCannotRuleOut(t *testing.T) {
	// Redis 7.2 gives each of these keys an entry and a value of 24 bytes, which the system's jemalloc makes 32.
	const keys, padding, limit = 1000, 1000 * 16, 4 << 20
	config := redisconf.Default()
	config.MaxMemory = limit
	for name, test := range map[string]struct {
		usedMem   int
		sizing    summary.Sizing
		allocator int64
		live      bool
	}{
		"full server":            {limit + 1, summary.Sizing{}, padding, true},
		"its own release":        {limit + 1, summary.Sizing{Target: "redis-7.2"}, padding, true},
		"another release":        {limit + 1, summary.Sizing{Target: "redis-7.4"}, padding, false},
		"allocator named":        {limit + 1, summary.Sizing{Allocator: summary.BundledJemalloc}, 0, true},
		"too small for system's": {70 * keys, summary.Sizing{}, 0, false},
	} {
		dump := testdump.New().Aux("used-mem", fmt.Sprint(test.usedMem))
		for i := range keys {
			dump.String(fmt.Sprint("k:", i), 3)
		}
		settings := summary.DefaultSettings()
		settings.Sizing, settings.Sizing.Config = test.sizing, &config
		s, err := analyze.Summarize(bytes.NewReader(dump.Bytes()), settings, summary.Options{})
		require.NoError(t, err)
		c, err := New(s, Options{})
		require.NoError(t, err)
		allocator := slices.DeleteFunc(slices.Clone(c.Machine.Within), func(a Allowance) bool { return a.Item != "allocator" })
		assert.Equal(t, test.allocator, sumOf(allocator), name)
		assert.Equal(t, test.sizing.Allocator == "", strings.Contains(fmt.Sprint(c.Notes), "Sizing.Allocator"), name)
		assert.Equal(t, !test.live, c.Machine.Configured.Fits, name)
		assert.Equal(t, test.live, c.Machine.MaxMemory > limit, name)
	}
}

func TestMachineAllowsForAnOldClusterNode(t *testing.T) {
	for slots, wantCluster := range map[int]bool{keyname.Slots: false, keyname.Slots / 3: true} {
		dump := testdump.New()
		for i := range 9000 {
			name := fmt.Sprint("user:", i*7919)
			if slot, _ := keyname.Slot([]byte(name)); slot < slots {
				dump.String(name, 3)
			}
		}
		settings := summary.DefaultSettings()
		settings.Sizing.Target = "redis-8.6"
		s, err := analyze.Summarize(bytes.NewReader(dump.Bytes()), settings, summary.Options{})
		require.NoError(t, err)
		c, err := New(s, Options{})
		require.NoError(t, err)
		// A node of Redis 8.6 takes over 2,500 bytes for each slot in use.
		assert.Equal(t, wantCluster, c.Machine.MaxMemory > 2500*int64(len(s.Slots)), slots)
	}
}
