package analyze_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
	"github.com/rdblens/rdblens/parser"
)

// manyShortKeys fills many batches with keys that share shapes, and some that do not.
func manyShortKeys(count, ids int, withUse bool, moreForms ...string) []byte {
	random, b := rand.New(rand.NewPCG(5, 1)), testdump.New()
	forms := []string{
		"user:%d:fans", "user:%d:cafe", "api:v1:%d", "api:v2:%d", "page::%016x", "{t7}:order:%d:line", "%d",
		strings.Repeat("long:", 11) + "%d",
	}
	forms = append(forms, moreForms...)
	for i := range count {
		if i%(count/3) == 0 {
			b.DB(i / (count / 3))
		}
		if random.IntN(2) == 0 {
			b.TTL(int64(random.IntN(3)-1) << random.IntN(31))
		}
		if withUse && i%2 == 0 {
			b.Freq(random.IntN(256))
		} else if withUse {
			b.Idle(random.IntN(1 << 23))
		}
		switch name := fmt.Sprintf(forms[random.IntN(len(forms))], random.IntN(ids)); random.IntN(5) {
		case 0:
			b.Int(name, (random.Int32N(20_000)-2000)>>random.IntN(8))
		case 1:
			b.Text(name, fmt.Sprint(random.Int64()>>random.IntN(64)))
		default:
			b.String(name, random.IntN(70))
		}
	}
	return b.Bytes()
}

func TestBatchesSumWhatEachKeyWouldAlone(t *testing.T) {
	for _, separator := range []string{":", "::", "1", "a"} {
		dump, settings := manyShortKeys(40_000, 1500, separator == "a"), analyze.DefaultSettings()
		settings.Separator = separator
		sum, err := analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{Parallel: true})
		require.NoError(t, err)

		scanner, err := analyze.NewScanner(iotest.OneByteReader(bytes.NewReader(dump)), settings, parser.Options{})
		require.NoError(t, err)
		var (
			key      analyze.Key
			totals   summary.Totals
			namer    = shape.New(nil)
			tallies  = map[string]summary.Tally{}
			lastings = map[string]int64{}
		)
		count := func(format string, args ...any) {
			tally := tallies[fmt.Sprintf(format, args...)]
			tally.Add(summary.Tally{Keys: 1, Memory: key.Memory})
			tallies[fmt.Sprintf(format, args...)] = tally
		}
		for err = scanner.Next(&key); err == nil; err = scanner.Next(&key) {
			totals.Keys, totals.Memory, totals.Allocated, totals.Disk = totals.Keys+1, totals.Memory+key.Memory, totals.Allocated+key.Allocated, totals.Disk+key.Disk
			if !key.HasExpiry {
				totals.WithoutTTL, totals.WithoutTTLMemory = totals.WithoutTTL+1, totals.WithoutTTLMemory+key.Memory
				lastings[string(namer.Of(key.Name))]++
			} else if key.ExpiredAt(scanner.Now()) {
				totals.Expired, totals.ExpiredMemory = totals.Expired+1, totals.ExpiredMemory+key.Memory
			}
			count("shape %s", namer.Of(key.Name))
			count("slot %d", key.Slot())
			parts := strings.SplitAfter(string(key.Name), separator)
			if parts[0] == separator && len(parts) > 1 {
				parts = append([]string{separator + parts[1]}, parts[2:]...)
			}
			for depth := 1; depth < len(parts); depth++ {
				count("prefix %d %s", depth, strings.Join(parts[:depth], ""))
				count("depth %d", depth)
			}
		}
		require.Equal(t, io.EOF, err)

		assert.Equal(t, totals, sum.Totals)
		for _, row := range sum.Shapes.Rows {
			require.Equal(t, tallies["shape "+string(row.Shape)], row.Stats.Tally, row.Shape)
			require.Equal(t, lastings[string(row.Shape)], row.Stats.WithoutTTL.Keys, row.Shape)
		}
		for _, row := range sum.Slots {
			require.Equal(t, tallies[fmt.Sprint("slot ", row.Slot)], row.Tally)
		}
		require.NotEmpty(t, sum.Prefixes[0].Rows)
		for i, level := range sum.Prefixes {
			assert.Equal(t, tallies[fmt.Sprint("depth ", i+1)], level.Total)
			for _, row := range level.Rows {
				require.Equal(t, tallies[fmt.Sprintf("prefix %d %s", i+1, row.Name)], row.Tally, row.Name)
			}
		}
	}
}

// With so many ids the tables overflow, and what they keep then depends on the order of every step.
func TestWorkersAndChunkingChangeNothingPastTheBounds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, withUse := range []bool{false, true} {
		dump := manyShortKeys(200_000, 1<<22, withUse, "u%03x:a")
		want, err := analyze.Summarize(iotest.OneByteReader(bytes.NewReader(dump)), analyze.DefaultSettings(), analyze.Options{Name: "dump.rdb"})
		require.NoError(t, err)
		for _, processors := range []int{2, 3, 8} {
			runtime.GOMAXPROCS(processors)
			require.Equal(t, testreport.JSON(t, want), testreport.JSON(t, testreport.Summary(t, dump)))
		}
	}
}
