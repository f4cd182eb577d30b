package memory

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

func typeFixtures() (names []string) {
	for _, server := range testserver.Releases {
		names = append(names, "types/"+server+".rdb")
	}
	return names
}

func TestFixturesMatchTheirServers(t *testing.T) {
	for _, name := range append(typeFixtures(), "demo.rdb", "odd-keys.rdb", "lru.rdb", "cluster/shard0.rdb", "cluster/shard2.rdb") {
		t.Run(name, func(t *testing.T) {
			truth, answers := fixtures.Answers(name), map[keyID]answer{}
			for _, key := range truth.Keys {
				answers[keyID{key.DB, key.Name}] = answer{key.Encoding, key.Memory}
			}
			config := redisconf.Default()
			config.Cluster = strings.HasPrefix(name, "cluster")
			sizes, restore := sizeDump(t, fixtures.Path(name), summary.Sizing{Config: &config})
			assert.LessOrEqual(t, compare(t, sizes, answers).worst, 0.06)
			const unrelated = 8000 // a function library, and buffers that vary from one start to the next
			assert.InDelta(t, truth.RestoreBytes, restore.Bytes, unrelated+0.005*float64(truth.RestoreBytes))
			assert.Equal(t, restore.Bytes, sumParts(&restore.Parts))
		})
	}
}

func TestOneReadingServesManyModels(t *testing.T) {
	for _, name := range typeFixtures() {
		path := fixtures.Path(name)
		var sizers []*Sizer
		var want []map[keyID]Size
		for _, target := range append(Targets(), "") {
			model, err := NewModel(readInfo(t, path), summary.Sizing{Target: target})
			require.NoError(t, err)
			sizes, _ := sizeDump(t, path, summary.Sizing{Target: target})
			sizers, want = append(sizers, NewSizer(model)), append(want, sizes)
		}
		eachKey(t, path, func(r *parser.Reader, e *parser.Entry) {
			var visitors []parser.Visitor
			for _, sizer := range sizers {
				visitors = append(visitors, sizer.Begin(e))
			}
			require.NoError(t, r.ReadValue(visitors...))
			for i, sizer := range sizers {
				var size Size
				sizer.Finish(e, &size)
				assert.Equal(t, want[i][keyID{e.DB, string(e.Key)}], size, "%s %s %q", name, sizer.model.name, e.Key)
				assert.Positive(t, size.Memory)
				assert.Positive(t, size.Allocated)
			}
		})
	}
}

// tableDump returns a dump of one key "k" that is stored element by element.
func tableDump(t testing.TB, layout parser.Layout, count int, element func(i int) []string) string {
	t.Helper()
	dump := []byte("REDIS0011\xfa\x09redis-ver\x057.2.4" + string(byte(layout)) + "\x01k")
	number := func(n int) { dump = append(dump, 0x80, byte(n>>24), byte(n>>16), byte(n>>8), byte(n)) }
	number(count)
	for i := range count {
		for _, text := range element(i) {
			number(len(text))
			dump = append(dump, text...)
		}
		if layout == parser.LayoutZSetTable {
			dump = append(dump, make([]byte, 8)...)
		}
	}
	path := t.TempDir() + "/k.rdb"
	require.NoError(t, os.WriteFile(path, append(dump, "\xff\x00\x00\x00\x00\x00\x00\x00\x00"...), 0o600))
	return path
}

func TestPackingPromisesWhatRaisingTheLimitGives(t *testing.T) {
	word := func(i int) []string { return []string{fmt.Sprint("m", i)} }
	integer := func(i int) []string { return []string{fmt.Sprint(i)} }
	pair := func(length int) func(int) []string {
		return func(i int) []string { return append(word(i), strings.Repeat("v", length)) }
	}
	tests := []struct {
		layout  parser.Layout
		count   int
		element func(int) []string
		limit   redisconf.Limit
		needs   int64
	}{
		{parser.LayoutHashTable, 513, pair(5), redisconf.HashEntries, 513},
		{parser.LayoutHashTable, 1025, pair(5), redisconf.NoLimit, 0},
		{parser.LayoutHashTable, 20, pair(128), redisconf.HashValue, 128},
		{parser.LayoutHashTable, 20, pair(129), redisconf.NoLimit, 0},
		{parser.LayoutHashTable, 513, pair(65), redisconf.NoLimit, 0},
		{parser.LayoutHashTable, 20, pair(5), redisconf.NoLimit, 0},
		{parser.LayoutSetTable, 256, word, redisconf.SetEntries, 256},
		{parser.LayoutSetTable, 257, word, redisconf.NoLimit, 0},
		{parser.LayoutSetTable, 600, integer, redisconf.IntsetEntries, 600},
		{parser.LayoutZSetTable, 129, word, redisconf.ZSetEntries, 129},
	}
	for _, test := range tests {
		path, k := tableDump(t, test.layout, test.count, test.element), keyID{0, "k"}
		before, _ := sizeDump(t, path, summary.Sizing{})
		packing := before[k].Packing
		require.Equal(t, test.limit, packing.JustPast, "%+v", test)
		if packing.JustPast != redisconf.NoLimit {
			assert.Equal(t, test.needs, LimitNeeded(&packing))
			config := redisconf.Default()
			*config.Field(packing.JustPast) = LimitNeeded(&packing)
			after, _ := sizeDump(t, path, summary.Sizing{Config: &config})
			assert.Equal(t, before[k].Memory-packing.MemorySaving, after[k].Memory)
		}
	}
}

func TestShrunkTableKeepsItsEncodingAndRestoresPacked(t *testing.T) {
	path := tableDump(t, parser.LayoutHashTable, 3, func(i int) []string { return []string{fmt.Sprint(i), "v"} })
	totals := map[string]int64{}
	for target, want := range map[string]summary.Encoding{"": summary.EncodingHashtable, "redis-7.2": summary.EncodingListpack, "redis-6.2": summary.EncodingZiplist} {
		sizes, restore := sizeDump(t, path, summary.Sizing{Target: target})
		assert.Equal(t, want, sizes[keyID{0, "k"}].Encoding, target)
		totals[target] = restore.Bytes
	}
	assert.Equal(t, totals["redis-7.2"], totals[""])
}

func TestModuleValueIsRough(t *testing.T) {
	value := "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x00\x05\x20" + strings.Repeat("j", 32) + "\x00"
	path := t.TempDir() + "/module.rdb"
	require.NoError(t, os.WriteFile(path, []byte("REDIS0009\x07\x01k"+value+"\xff\x00\x00\x00\x00\x00\x00\x00\x00"), 0o600))
	sizes, _ := sizeDump(t, path, summary.Sizing{})
	const key = 48
	assert.Equal(t, Size{Memory: key + int64(len(value)), Allocated: key + int64(len(value)), Padding: 8, Rough: true}, sizes[keyID{0, "k"}])

	for target, want := range map[string]bool{"": true, "redis-7.4": false, "redis-8.8": true, "valkey-9.1": false} {
		loads, reason := Verdict(readInfo(t, path), summary.Sizing{Target: target})
		assert.Equal(t, want, loads, target)
		assert.Contains(t, reason, "ReJSON-RL")
	}
}

func TestDeadlineIndexStaysBounded(t *testing.T) {
	var index deadlineIndex
	index.reset()
	for i := range int64(2_000_000) {
		index.add(1e12+i*7919%2_000_000*200, volatileSet)
	}
	assert.LessOrEqual(t, len(index.epochs), maxEpochs)
	assert.LessOrEqual(t, index.stored, int64(maxStoredTicks))
	perField := float64(index.cost(&releases()[len(history)-1]).real) / float64(index.count)
	assert.InDelta(t, 10, perField, 2, "a pointer each, with rounding and a share of the tree")
}

func TestKeyspaceStaysBounded(t *testing.T) {
	model, err := NewModel(&parser.Info{Cluster: true}, summary.Sizing{Target: "valkey-9.1"})
	require.NoError(t, err)
	keyspace := model.NewKeyspace()
	for db := range 5000 {
		keyspace.Add(&Resident{DB: db, Slot: db, NameLen: 1, Allocated: 32}, 1)
	}
	restore := keyspace.Restore()
	assert.Equal(t, restore, keyspace.Restore())
	require.Len(t, restore.Databases, maxDatabases+1)
	assert.Equal(t, summary.Database{DB: summary.OtherDatabases, Keys: 5000 - maxDatabases, Bytes: (5000 - maxDatabases) * restore.Databases[1].Bytes},
		restore.Databases[0])

	sum := restore
	AddRestore(&sum, restore)
	assert.Equal(t, 2*restore.Bytes, sum.Bytes)
	assert.Equal(t, 2*restore.Databases[1].Bytes, sum.Databases[1].Bytes)
}

// measureAll sizes every key, and returns the error that ended the dump.
func measureAll(dump []byte, opts summary.Sizing, each func(*Size)) error {
	r := parser.NewReader(bytes.NewReader(dump))
	var sizer *Sizer
	var size Size
	for {
		e, err := r.NextKey()
		if err != nil {
			return err
		}
		if sizer == nil {
			model, err := NewModel(r.Info(), opts)
			if err != nil {
				return err
			}
			sizer = NewSizer(model)
		}
		if err := sizer.Measure(r, e, &size); err != nil {
			return err
		}
		each(&size)
	}
}

func TestMeasureDoesNotAllocatePerKey(t *testing.T) {
	dump := fixtures.Read("demo.rdb")
	keys := 0
	allocations := testing.AllocsPerRun(1, func() {
		keys = 0
		require.ErrorIs(t, measureAll(dump, summary.Sizing{}, func(*Size) { keys++ }), io.EOF)
	})
	assert.Greater(t, keys, 2000)
	assert.Less(t, allocations, 200.0)
}

func FuzzMeasure(f *testing.F) {
	for i, name := range typeFixtures() {
		dump := fixtures.Read(name)
		f.Add(dump, uint8(3*i))
	}
	targets := append(Targets(), "")
	f.Fuzz(func(t *testing.T, dump []byte, target uint8) {
		_ = measureAll(dump, summary.Sizing{Target: targets[int(target)%len(targets)]}, func(size *Size) {
			if size.Memory <= 0 || size.Allocated <= 0 {
				t.Fatalf("%+v", size)
			}
		})
	})
}

// The figures are those of Valkey 9.1.0, which loaded ten such fields, five of them dead.
func TestValkeyDropsDeadFieldsWhileLoading(t *testing.T) {
	dump := []byte("VALKEY080\xfa\x0avalkey-ver\x059.1.0\xfa\x05ctime\x0a1700000000\x16\x04long\x0a")
	for i := range 10 {
		deadline := int64(-1)
		if i < 5 {
			deadline = 1_600_000_000_000
		}
		dump = fmt.Appendf(dump, "\x02f%d\x40\x64%s", i, strings.Repeat("v", 100))
		dump = binary.LittleEndian.AppendUint64(dump, uint64(deadline))
	}
	path, k := t.TempDir()+"/long.rdb", keyID{0, "long"}
	require.NoError(t, os.WriteFile(path, append(dump, "\xff\x00\x00\x00\x00\x00\x00\x00\x00"...), 0o600))
	loaded, _ := sizeDump(t, path, summary.Sizing{Target: "valkey-9.1"})
	assert.InEpsilon(t, 800, loaded[k].Memory, 0.06)
	asSaved, _ := sizeDump(t, path, summary.Sizing{})
	assert.Equal(t, loaded, asSaved)
}
