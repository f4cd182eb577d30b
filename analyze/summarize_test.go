package analyze_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
	"github.com/rdblens/rdblens/parser"
)

func TestTotalsAndTopListsAreTheServers(t *testing.T) {
	dump := fixtures.Read("lru.rdb")
	report, truth := testreport.Report(t, testreport.Summary(t, dump)), fixtures.Answers("lru.rdb").Keys
	slices.SortFunc(truth, func(a, b fixtures.Key) int {
		return cmp.Or(cmp.Compare(b.Memory, a.Memory), strings.Compare(a.Name, b.Name))
	})
	var memory int64
	for i, key := range truth {
		if memory += key.Memory; i < aggregate.MinKept {
			require.Equal(t, key.Name, string(report.Biggest[i].Name))
		}
	}
	assert.Equal(t, []int64{int64(len(truth)), memory}, []int64{report.Totals.Keys, report.Totals.Memory})
}

func TestThreadsAndChunkingChangeNothing(t *testing.T) {
	dump := testdump.RandomShards(1, 1)[0]
	serial, err := analyze.Summarize(iotest.OneByteReader(bytes.NewReader(dump)), analyze.DefaultSettings(), analyze.Options{Name: "dump.rdb"})
	require.NoError(t, err)
	assert.Equal(t, testreport.JSON(t, testreport.Report(t, serial)), testreport.JSON(t, testreport.Report(t, testreport.Summary(t, dump))))
}

func TestRowsAddUpToTotals(t *testing.T) {
	r := testreport.Report(t, testreport.Sum(t, testdump.RandomShards(7, 3)...))
	sums := map[string]*summary.Tally{"types": {}, "encodings": {}, "databases": {}, "patterns": {}, "slots": {}}
	for _, row := range r.Types {
		sums["types"].Add(row.Tally)
	}
	for _, row := range r.Encodings {
		sums["encodings"].Add(row.Tally)
	}
	for _, row := range r.Databases {
		sums["databases"].Add(row.Tally)
	}
	for _, row := range r.Patterns {
		sums["patterns"].Add(row.Tally)
	}
	for _, row := range r.Summary.Slots {
		sums["slots"].Add(row.Tally)
	}
	d, totals := r.Distributions, r.Totals
	sums["sizes"], sums["idle"], sums["freq"], sums["ttl"] = new(d.Memory.Total()), new(d.Idle.Total()), new(d.Freq.Total()), new(d.TTL.Total())
	sums["ttl"].Add(summary.Tally{Keys: totals.WithoutTTL + totals.Expired, Memory: totals.WithoutTTLMemory + totals.ExpiredMemory})
	for name, sum := range sums {
		assert.Equal(t, summary.Tally{Keys: 6000, Memory: totals.Memory}, *sum, name)
	}
}

func TestTimesFallInTheirBuckets(t *testing.T) {
	for _, seconds := range []int{1, 9, 10, 59, 60, 63, 64, 3599, 3600, 86399, 86400, 259199, 259200, 262144, 315575999, 315576000, 1 << 30} {
		d := testreport.Summary(t, testdump.New().TTL(int64(seconds)).Idle(seconds).String("k", 1).Bytes()).Distributions
		for _, bucket := range []summary.Bucket{d.TTL[0], d.Idle[0]} {
			assert.True(t, bucket.From <= int64(seconds) && (int64(seconds) < bucket.Below || bucket.Below == 0), "%d in %v", seconds, bucket)
		}
	}
}

func TestHeavyPrefixesSurviveAFloodOfOthers(t *testing.T) {
	const light, heavy = 4 * collect.ExactPrefixes, 2000
	for _, heavyFirst := range []bool{true, false} {
		b := testdump.New()
		for i := range light + heavy {
			if heavyFirst && i < heavy || !heavyFirst && i >= light {
				b.String(fmt.Sprintf("heavy:%07d", i), 10)
			} else {
				b.String(fmt.Sprintf("%011d:x", i), 10)
			}
		}
		r := testreport.Report(t, testreport.Summary(t, b.Bytes()))
		first, last, perKey := r.Prefixes[0], r.Prefixes[len(r.Prefixes)-1], r.Totals.Memory/r.Totals.Keys
		require.EqualValues(t, "heavy:", first.Prefix)
		assert.LessOrEqual(t, first.Memory, heavy*perKey)
		assert.GreaterOrEqual(t, first.Memory+first.Error, heavy*perKey)
		assert.Less(t, first.Error, first.Memory/50)
		require.True(t, last.Folded)
		var sum summary.Tally
		for _, row := range r.Prefixes {
			sum.Add(row.Tally)
		}
		assert.Equal(t, summary.Tally{Keys: light + heavy, Memory: r.Totals.Memory}, sum)
	}
}

func TestDamageGivesAnIncompleteSummary(t *testing.T) {
	dump := testdump.New().String("a", 1).String("b", 100).Bytes()
	summary, err := analyze.Summarize(bytes.NewReader(dump[:len(dump)-20]), analyze.DefaultSettings(), analyze.Options{})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.False(t, summary.Complete())
	assert.EqualValues(t, 1, summary.Totals.Keys)
	assert.Equal(t, parser.ChecksumAbsent, summary.Sources[0].Checksum)
}

func TestSummarizeDoesNotAllocatePerKey(t *testing.T) {
	allocations := func(keys int) float64 {
		b := testdump.New()
		for i := range keys {
			b.TTL(int64(i%100)).String(fmt.Sprint("session:", i), i%500)
		}
		dump := b.Bytes()
		return testing.AllocsPerRun(1, func() {
			_, _ = analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{})
		})
	}
	assert.Less(t, allocations(60_000)-allocations(20_000), 400.0)
}

func TestHugeNamesAreCutInLists(t *testing.T) {
	name := strings.Repeat("n", 1<<20)
	r := testreport.Report(t, testreport.Summary(t, testdump.New().String(name, 1).Bytes()))
	assert.Len(t, r.Biggest[0].Name, 64<<10)
	assert.True(t, r.Biggest[0].Details().NameCut)
	assert.Greater(t, r.Biggest[0].Memory, int64(len(name)))
	assert.Less(t, len(testreport.JSON(t, r)), len(name))
}

func TestPrefixesAreThoseOfEachName(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	for _, separator := range []string{":", "::", "a:"} {
		b, want := testdump.New(), map[string]int64{}
		for range 3000 {
			name := ""
			for range random.IntN(6) {
				name += []string{":", ":", "a", strings.Repeat("b", 27)}[random.IntN(4)]
			}
			b.String(name, 1)
			parts := strings.SplitAfter(name, separator)
			if parts[0] == separator && len(parts) > 1 {
				parts = append([]string{separator + parts[1]}, parts[2:]...)
			}
			for depth := 1; depth < len(parts) && depth <= 4; depth++ {
				want[strings.Join(parts[:depth], "")]++
			}
		}
		settings, got := analyze.DefaultSettings(), map[string]int64{}
		settings.Separator, settings.Depth = separator, 4
		summary, err := analyze.Summarize(bytes.NewReader(b.Bytes()), settings, analyze.Options{})
		require.NoError(t, err)
		for _, level := range summary.Prefixes {
			assert.Zero(t, level.Folded())
			for _, row := range level.Rows {
				got[string(row.Name)] = row.Keys
			}
		}
		assert.Equal(t, want, got, separator)
	}
}

// heapWatcher notes the live heap each time that its dump is read from.
type heapWatcher struct {
	io.Reader
	peak uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	if len(p) > 1 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return w.Reader.Read(p)
}

func TestNamesWithNoStructureLeaveMemoryFlat(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCXYZ0123456789:/.-_| \x00\xff"
	b, random := testdump.New(), rand.New(rand.NewPCG(6, 6))
	for range 600_000 {
		name := make([]byte, 8+random.IntN(20))
		for i := range name {
			name[i] = letters[random.IntN(len(letters))]
		}
		b.String(string(name), 1)
	}
	dump := b.Bytes()
	before, during := &heapWatcher{Reader: bytes.NewReader(dump)}, &heapWatcher{Reader: bytes.NewReader(dump)}
	_, err := before.Read(make([]byte, 2))
	require.NoError(t, err)
	_, err = analyze.Summarize(during, analyze.DefaultSettings(), analyze.Options{})
	require.NoError(t, err)
	assert.Less(t, during.peak-before.peak, uint64(18<<20))
}

func TestAReportOfThousandsOfFamiliesIsSmall(t *testing.T) {
	b := testdump.New()
	for i := range 20 * 6561 {
		name := ""
		for _, digit := range strconv.FormatInt(int64(6561+i%6561), 3)[1:] {
			name += []string{"red:", "green:", "blue:"}[digit-'0']
		}
		b.TTL(1<<31).String(fmt.Sprint(name, i), 20)
	}
	dump := b.Bytes()
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	sum, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{})
	require.NoError(t, err)
	report, err := analyze.NewReport(sum, 10)
	require.NoError(t, err)
	runtime.GC()
	runtime.ReadMemStats(&after)
	assert.Len(t, report.Patterns, 6561)
	assert.Less(t, after.HeapAlloc-before.HeapAlloc, uint64(18<<20))
	runtime.KeepAlive(dump)
}
