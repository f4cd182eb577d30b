package pattern

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/keyname"
)

// thorough makes the slower tests try every case at full size.
var thorough bool

// merged splits names into shards, and merges those by way of JSON.
func merged(t *testing.T, names []string, shards int) *testTable {
	t.Helper()
	all := NewTable[tally](Options{})
	for shard := range slices.Chunk(names, len(names)/shards+1) {
		saved, err := json.Marshal(tableOf(shard).Finish())
		require.NoError(t, err)
		var snapshot Snapshot[tally]
		require.NoError(t, json.Unmarshal(saved, &snapshot))
		all.Absorb(snapshot)
	}
	return all
}

// checkAccounts compares each row with the names that OfName puts in it.
func checkAccounts(t *testing.T, names []string, families *Families[tally]) {
	t.Helper()
	var want tally
	weights := map[string]int64{}
	for _, name := range names {
		want.Merge(&tally{1, weightOf(name)})
		weights[families.OfName([]byte(name))] += weightOf(name)
	}
	got := families.Other
	for _, row := range families.Rows {
		got.Merge(&row.Stats)
		if families.Exact {
			require.Equal(t, weights[row.Pattern], row.Stats.Memory, row.Pattern)
		} else if weights[row.Pattern] > row.Stats.Memory+row.Missed {
			require.Fail(t, "a row missed more than it says", "%+v weighs %d", row, weights[row.Pattern])
		}
		delete(weights, row.Pattern)
	}
	require.Equal(t, want, got)
	for family, weight := range weights {
		if weight > families.Bound {
			require.Fail(t, "a heavy family has no row", "%q weighs %d, over %d", family, weight, families.Bound)
		}
	}
}

func TestOrderAndShardsDoNotMatter(t *testing.T) {
	for habit, kinds := range habits {
		t.Run(habit, func(t *testing.T) {
			t.Parallel()
			names, want := generate(7, kinds)
			if !thorough {
				names = names[:min(len(names), 600)]
			}
			whole := tableOf(names).Families()
			if thorough {
				assert.Equal(t, want, keysByFamily(whole))
			}
			checkAccounts(t, names, whole)
			assert.Equal(t, whole.Rows, merged(t, names, 40).Families().Rows, "random shards")
			slices.Sort(names)
			assert.Equal(t, whole.Rows, tableOf(names).Families().Rows, "sorted")
			assert.Equal(t, whole.Rows, merged(t, names, 2).Families().Rows, "sorted shards")
		})
	}
}

// inEveryOrder passes names shuffled, sorted, reversed and merged from shards.
func inEveryOrder(t *testing.T, names []string, check func(*testing.T, *Families[tally])) {
	t.Helper()
	run := func(order string, table *testTable) {
		t.Run(order, func(t *testing.T) {
			families := table.Families()
			checkAccounts(t, names, families)
			check(t, families)
		})
	}
	run("shuffled", tableOf(names))
	run("shards", merged(t, names, 3))
	slices.Sort(names)
	run("sorted", tableOf(names))
	slices.Reverse(names)
	run("reversed", tableOf(names))
}

func TestWordIDsPastTheLimitStayExact(t *testing.T) {
	t.Parallel()
	names, want := generate(1, append(singles("config:flags", "events", "cart:count"),
		kind{40_000, "cart:<name>:items", "cart:*:items"}, kind{20_000, "user:<user>:profile", "user:*:profile"},
		kind{20_000, "follow:<name>:<name>", "follow:*:*"}, kind{15_000, "seen_<name>", "seen_*"},
		kind{20, "user:<n 999>:fans", "user:*:fans"}, kind{200, "post:<slug>:views", "post:*:views"}))
	inEveryOrder(t, names, func(t *testing.T, families *Families[tally]) {
		assert.Equal(t, want, keysByFamily(families))
		assert.True(t, families.Exact)
	})
}

func TestHeavyFamiliesSurviveAFlood(t *testing.T) {
	floods, keys := []string{"<junk 12>"}, 2*ExactShapes
	if thorough {
		floods, keys = append(floods, "<name>:<name>", "<name>:<n 999>", "<name>"), 50_000
	}
	for _, flood := range floods {
		t.Run(flood, func(t *testing.T) {
			t.Parallel()
			names, _ := generate(1, []kind{{keys: keys, template: flood}, {keys: 2000, template: "session:<uuid>"}, {keys: 2000, template: "job_<n 9999>"}})
			inEveryOrder(t, names, func(t *testing.T, families *Families[tally]) {
				assert.Greater(t, keysByFamily(families)["session:*"], int64(1950))
				assert.Greater(t, keysByFamily(families)["job_*"], int64(1950))
			})
		})
	}
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	m, table, shaper, before := newMaker(1), NewTable[tally](Options{}), shape.New(nil), heap()
	for range 40_000 {
		add(table, shaper, m.name("<junk 400>"))
	}
	assert.Less(t, heap()-before, int64(6<<20))
	assert.False(t, table.Families().Exact)
}

func TestAddingAndNamingDoNotAllocate(t *testing.T) {
	names, _ := generate(1, []kind{{keys: 10_000, template: "cart:<name>:items"}, {keys: 10, template: "session:<uuid>"}})
	table, namer := tableOf(names), tableOf(names).Families().Namer()
	for _, name := range [][]byte{[]byte("cart:alice:items"), []byte("session:*")} {
		assert.Zero(t, testing.AllocsPerRun(10, func() { table.Add(name, 1, 1) }))
		assert.Zero(t, testing.AllocsPerRun(10, func() { namer.Family(name) }))
	}
}

func TestEveryShapeOnceReturnedHasItsFamily(t *testing.T) {
	names, _ := generate(1, []kind{{keys: 20_000, template: "follow:<name>:<name>"}})
	table, shaper, shapes := NewTable[tally](Options{}), shape.New(nil), map[string]bool{}
	for _, name := range names {
		shapes[add(table, shaper, name)] = true
	}
	families := table.Families()
	for shape := range shapes {
		require.Equal(t, "follow:*:*", families.Of(shape), shape)
	}
}

func TestAlignNamesNightsAlike(t *testing.T) {
	few, _ := generate(1, []kind{{keys: 5, template: "cart:<name>:items"}})
	for _, keys := range []int{100, 20_000} {
		many, _ := generate(2, []kind{{keys: keys, template: "cart:<name>:items"}})
		require.Len(t, tableOf(few).Families().Rows, 5)
		nights := Align(tableOf(few).Finish(), tableOf(many).Finish())
		assert.Equal(t, map[string]int64{"cart:*:items": 5}, keysByFamily(nights[0]))
		assert.Equal(t, map[string]int64{"cart:*:items": int64(keys)}, keysByFamily(nights[1]))
	}
}

func TestShapesOfVersion0LineUp(t *testing.T) {
	names, want := generate(1, []kind{
		{100, ":1:product:<n 999>", ":*:product:*"}, {100, "item1<n 9>00<n 9>:stock", "*:stock"}, {100, "order1<n 9>00<n 9>:stock", "*:stock"},
		{100, "user<n 9>000<n 9>", "user*"}, {100, "day_2024-01-01_shop1000<n 9>", "day_*"}, {100, "k:<bytes 16>", "k:*"},
		{100, "\xac\xed\x00\x05t\x00\x06cart:<n 9>", "(java) cart:*"},
	})
	var old Snapshot[tally]
	for text, keys := range map[keyname.Bytes]int64{
		":*:product:*": 100, "*:stock": 200, "user*": 100, "day_*": 100, "k:*": 90, "k:*|*": 9, "k:\x01\xfe:\xfe": 1,
		"\xac\xed\x00\x05t\x00\x06cart:*": 60, "\xac\xed\x00\x05t\x00*cart:*": 40,
	} {
		old.Rows = append(old.Rows, Row[tally]{Shape: text, Stats: tally{Keys: keys}})
	}
	for _, night := range Align(old, tableOf(names).Finish()) {
		assert.Equal(t, want, keysByFamily(night))
	}
}

func TestGlobsAreNeverLearnedOrFolded(t *testing.T) {
	names, _ := generate(1, []kind{{keys: 20_000, template: "cart:<name>:items"}, {keys: 20_000, template: "<junk 30>"}})
	globs := []string{"cart:x?:items"}
	table, shaper := NewTable[tally](Options{Globs: globs}), shape.New(globs)
	for _, name := range slices.Concat([]string{"cart:xa:items"}, names, []string{"cart:xb:items"}) {
		add(table, shaper, name)
	}
	assert.EqualValues(t, 2, keysByFamily(table.Families())["cart:x?:items"])
}

func FuzzAbsorb(f *testing.F) {
	f.Add(`{"rows":[{"shape":"a","stats":{"Keys":-1},"missed":-5},{"shape":"a"},{"shape":""}],"bound":-1,"taken_bound":-1}`)
	f.Add(`{"rules":[{},{"open":true,"apart":1},{"before":"cart:","after":"toolongforanything"}],"bound":9223372036854775807}`)
	f.Add(fmt.Sprintf(`{"rules":[{"before":"%0400d"}],"rows":[{"shape":"%0900d"}],"globs":["["]}`, 0, 0))
	names, _ := generate(1, []kind{{keys: 100, template: "cart:<name>:items"}, {keys: 100, template: "<bytes 5>"}})
	f.Fuzz(func(t *testing.T, saved string) {
		var snapshot Snapshot[tally]
		if json.Unmarshal([]byte(saved), &snapshot) != nil {
			t.Skip()
		}
		table, shaper, want := tableOf(names), shape.New(nil), 2*int64(len(names))+snapshot.Other.Keys
		table.Absorb(snapshot)
		for _, name := range names {
			add(table, shaper, name)
		}
		for _, row := range snapshot.Rows {
			want += row.Stats.Keys
		}
		families := table.Families()
		got := families.Other.Keys
		for _, row := range families.Rows {
			got += row.Stats.Keys
		}
		assert.Equal(t, want, got)
	})
}

// FuzzLearning puts a few odd names among many of one family, whose ids are numbers, words or random text.
func FuzzLearning(f *testing.F) {
	for ids := range uint8(4) {
		f.Add("u:", ":x", "12345\xe6\nȺȺȺȺ1234\n", ids)
		f.Add("cart_", "", "éléphant\nSettingsPage\n*", ids)
	}
	f.Fuzz(func(t *testing.T, before, after, odd string, ids uint8) {
		var names []string
		maker := newMaker(uint64(ids))
		for i := range 1000 {
			id := []string{fmt.Sprint(i), maker.name("<name>"), maker.text("abcdeXYZ019", 9), maker.name("<bytes 5>")}[ids%4]
			names = append(names, before+id+after)
		}
		for id := range strings.SplitSeq(odd, "\n") {
			names = append(names, before+id+after, before+id, id+after)
		}
		checkAccounts(t, names, tableOf(names).Families())
	})
}
