package memory

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/parser"
)

func TestProvenLimitsPackTablesInAnyOrder(t *testing.T) {
	table := func(entries, longest, saving int64) summary.Packing {
		return summary.Packing{Limit: redisconf.HashEntries, Entries: entries, Longest: longest, AllocatedSaving: saving}
	}
	keys := []summary.Packing{
		table(3, 5, 1), table(700, 5, 10), table(701, 5, 100), table(3, 90, 1000), table(3, 91, 10000),
		{Limit: redisconf.ZSetEntries, Entries: 129, AllocatedSaving: 100000},
		{Limit: redisconf.HashEntries, Proven: true, Entries: 700},
		{Limit: redisconf.HashEntries, Proven: true, Entries: 2, Longest: 90},
	}
	model, err := NewModel(&parser.Info{Server: "redis", Version: "7.2.4"}, summary.Sizing{})
	require.NoError(t, err)
	for range 2 {
		keyspace := model.NewKeyspace()
		for i := range keys {
			keyspace.Add(&Resident{Allocated: 1 << 20, Packing: &keys[i]}, 1)
		}
		restore := keyspace.Restore()
		assert.EqualValues(t, 1011, restore.Repacked)
		assert.Equal(t, map[redisconf.Limit]int64{redisconf.HashEntries: 700, redisconf.HashValue: 90}, restore.AssumedLimits)
		slices.Reverse(keys)
	}
}

func TestPaddingGivesTheOtherAllocatorsTotal(t *testing.T) {
	for _, name := range append(typeFixtures(), "demo.rdb", "cluster/shard0.rdb") {
		_, bundled := sizeDump(t, fixtures.Path(name), summary.Sizing{})
		_, system := sizeDump(t, fixtures.Path(name), summary.Sizing{Allocator: summary.SystemJemalloc})
		assert.Greater(t, system.Bytes, bundled.Bytes, name)
		assert.InEpsilon(t, system.Bytes, bundled.OnSystemJemalloc, 0.001, name)
		assert.Equal(t, system.Bytes, system.OnSystemJemalloc, name)
	}
}

// The classes are those that jemalloc's manual lists.
func TestSizeClasses(t *testing.T) {
	for request, want := range map[int64][2]int64{1: {8, 8}, 8: {8, 8}, 9: {16, 16}, 17: {24, 32}, 33: {40, 48}, 56: {56, 64}, 65: {80, 80}, 129: {160, 160}} {
		assert.Equal(t, want, [2]int64{bundledQuantum.sizeClass(request), systemQuantum.sizeClass(request)})
	}
}
