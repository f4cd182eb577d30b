package module_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
)

func summarize(t *testing.T, dump *testdump.Builder, change ...func(*analyze.Settings)) *aggregate.Summary {
	t.Helper()
	settings := analyze.DefaultSettings()
	for _, apply := range change {
		apply(&settings)
	}
	s, err := analyze.Summarize(bytes.NewReader(dump.Bytes()), settings, analyze.Options{Name: "dump.rdb", Parallel: true})
	require.NoError(t, err)
	return s
}

func target(name string) func(*analyze.Settings) {
	return func(s *analyze.Settings) { s.Sizing.Target = name }
}

func TestStringsAreCountedOnceForAllDocuments(t *testing.T) {
	for _, c := range []struct {
		distinct, table int64
		delta           float64
	}{{100, 1280, 0}, {80_000, 1_310_720, 0.01}} {
		dump := testdump.New().Release("8.6.2")
		dump.TTL(-5).Module("expired", module.JSONType, 3, `"a string that is not loaded"`)
		for i := range 2 * c.distinct / 20 {
			var texts []string
			for j := range int64(20) {
				texts = append(texts, fmt.Sprintf(`"%024d"`, (20*i+j)%c.distinct))
			}
			dump.Module(fmt.Sprint("doc:", i), module.JSONType, 3, "["+strings.Join(texts, ",")+"]")
		}
		restore, want := summarize(t, dump).Restore, float64(32*c.distinct+c.table)
		assert.InDelta(t, want, restore.Parts.Shared, c.delta*want)
		assert.Less(t, restore.Parts.Values, 2*c.distinct/20*400, "the values hold only their arrays")
	}
}

func TestLabelIndexScalesFromItsSample(t *testing.T) {
	perSeries := func(count int) float64 {
		dump := testdump.New().Release("8.8.0")
		for i := range count {
			name := fmt.Sprintf("cpu:%08x", uint32(i)*2654435761)
			dump.Module(name, module.SeriesType, 9, name, 0, 48, 1, 1, 1.0, 1, 0, 0, 0, 0.0,
				2, "id", name, "zone", fmt.Sprint(i%4), 0, 1, plainChunk(48, [2]int{1, 1}))
		}
		return float64(summarize(t, dump).Restore.Parts.Shared) / float64(count)
	}
	assert.InEpsilon(t, perSeries(1000), perSeries(20_000), 0.08)
}

func TestTargetMustHaveAModuleAsNew(t *testing.T) {
	for _, c := range []struct {
		value
		target, needs string
	}{{cbor("\x01"), "redis-8.6", "8.8"}, {cbor("\x01"), "valkey-9.1", "8.8"}, {series, "redis-8.4", "8.6"}, {series, "redis-8.6", ""}, {text("1"), "redis-8.0", ""}} {
		source := summarize(t, testdump.New().Module("k", c.typeName, c.version, c.items...), target(c.target)).Sources[0]
		assert.Equal(t, c.needs == "", source.Loads, c.target)
		assert.Contains(t, source.LoadReason, c.needs)
	}
}

func TestAFilterIsNotBigByItsCount(t *testing.T) {
	dump := testdump.New().Module("seen", countMin.typeName, 0, 100, 5, 1<<30, zeros(2000))
	assert.Zero(t, summarize(t, dump).Oversize.Elements)
}

// indexed has an index of RediSearch 8.2 on two prefixes, which covers two of the keys.
func indexed() *testdump.Builder {
	title, tags := []any{"title\x00", 0, 1, 0, 0, 0, 1.0}, []any{"tags\x00", 1, "$.tags\x00", 8, 0, 0, 0, ","}
	vector := []any{"embedding\x00", 0, 16, 0, 0, 512, 2, 1, 1024, 0, 128, 2, 0, 16, 200, 10, 0.01}
	return testdump.New().Aux("used-mem", "50000000").
		ModuleData("ft_index0", 25, 1, "secret\x00", 8, 3, title, tags, vector, "HASH\x00", 2, "doc:\x00", "doc:a\x00", 0, 0, 0, 0, 1.0, 0, 0, 1, "the\x00", 0, 0).
		Hash("doc:a", 1).Hash("doc:b", 1).Hash("other", 1).Text("doc:text", "x").TTL(-1).Hash("doc:expired", 1).DB(1).Hash("doc:c", 1)
}

func valkeyIndexed() *testdump.Builder {
	field := func(id int, parts ...string) string {
		return string([]byte{byte(id<<3 | 2), byte(len(strings.Join(parts, "")))}) + strings.Join(parts, "")
	}
	attribute := field(6, field(1, "v"), field(3, field(1, "\x08\x40", field(6, "\x08\x10"))))
	section := "\x08\x01\x10\x01" + field(3, field(1, "products"), field(2, "p:"), "\x18\x02", attribute, field(7, "\x08\x05"))
	return testdump.New().Text("k", "v").ModuleData("Vk-Search", 1, 0x010200, 1, section, "header", "chunk", "")
}

func TestSearchIndexes(t *testing.T) {
	s := summarize(t, indexed())
	assert.Equal(t, []summary.Index{{
		Name: "secret", On: "hash", Prefixes: []keyname.Bytes{"doc:", "doc:a"}, Keys: 2, Floor: 2 * 692,
		Fields: []summary.IndexField{{Name: "title", Type: "text"}, {Name: "tags", Type: "tag"},
			{Name: "embedding", Type: "vector", Algorithm: "hnsw", Dimension: 128, VectorSize: 512 + 8*16 + 52}},
	}}, s.Indexes)
	assert.EqualValues(t, 2*692, s.Restore.Parts.Indexes)
	assert.Contains(t, s.IndexNote(), "leaves out the rest")
	redact.Summary(s)
	assert.NotRegexp(t, "secret|doc|title", fmt.Sprint(s.Indexes))

	assert.Equal(t, []summary.Index{{
		Name: "products", On: "json", Prefixes: []keyname.Bytes{"p:"}, Keys: 5, Floor: 5 * 462,
		Fields: []summary.IndexField{{Name: "v", Type: "vector", Algorithm: "hnsw", Dimension: 64, VectorSize: 256 + 8*16 + 78}},
	}}, summarize(t, valkeyIndexed()).Indexes)

	assert.Contains(t, summarize(t, testdump.New().ModuleData("ft_index0", 99, 1).Text("k", "v")).IndexNote(), "cannot be listed")
}

func TestCapacityFallsBackOnUsedMemory(t *testing.T) {
	config := redisconf.Default()
	config.MaxMemory, config.LoadsModules = 20<<20, true
	moved := func(s *analyze.Settings) { s.Sizing.Target, s.Sizing.Config = "redis-8.8", &config }
	live := func() *testdump.Builder { return testdump.New().Aux("used-mem", "50000000") }
	for name, c := range map[string]struct {
		dump  *testdump.Builder
		doubt string
		fits  bool
	}{
		"sized":       {live().Module("k", bloom.typeName, 4, bloom.items...), "", true},
		"rough":       {live().Module("k", "graphdata", 1, "x"), "goes by the dump's used-mem", false},
		"indexes":     {indexed(), "goes by the dump's used-mem", false},
		"no used-mem": {valkeyIndexed(), "may be too small", true},
	} {
		plan, err := capacity.New(summarize(t, c.dump, moved), capacity.Options{})
		require.NoError(t, err)
		assert.Equal(t, c.doubt == "", plan.Doubt == "", name)
		assert.Contains(t, plan.Doubt, c.doubt, name)
		assert.Equal(t, c.fits, plan.Machine.Configured.Fits, name)
	}
}

// night has the same filters every time. A version with no model leaves them rough, as older reports have them.
func night(t *testing.T, day, version int) *aggregate.Summary {
	dump := testdump.Undated().Aux("ctime", fmt.Sprint(testdump.SavedAt+86400*day))
	for i := range 50 {
		dump.Module(fmt.Sprint("td:", i), tDigest.typeName, version, tDigest.items...).String(fmt.Sprint("text:", i), 100)
	}
	return summarize(t, dump)
}

func TestRoughSizesAreNoGrowth(t *testing.T) {
	d, err := diff.New(night(t, 0, 9), night(t, 1, 0), 10)
	require.NoError(t, err)
	assert.Zero(t, d.Totals.Growth)
	assert.Empty(t, d.Keys)
	assert.Empty(t, d.Prefixes)
	for _, row := range d.Patterns {
		assert.Zero(t, row.Growth, row.Pattern)
		assert.Equal(t, row.Pattern == "text:*", row.Exact, row.Pattern)
	}

	var history trend.History
	for day := range 12 {
		require.NoError(t, history.Add(night(t, day, 9*(1-day/6))))
	}
	growth := history.Trend(1 << 30)
	assert.Zero(t, *growth.BytesPerDay)
	assert.Equal(t, trend.OutlookNoGrowth, growth.Outlook)
}
