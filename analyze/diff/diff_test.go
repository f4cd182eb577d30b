package diff_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func diffOf(t *testing.T, older, newer *analyze.Summary) *diff.Diff {
	diff, err := diff.New(older, newer, 1000)
	require.NoError(t, err)
	return diff
}

func keyChange(t *testing.T, result *diff.Diff, name string) diff.KeyChange {
	for _, row := range result.Keys {
		if string(row.Key) == name {
			return row
		}
	}
	require.Fail(t, "no row for "+name)
	return diff.KeyChange{}
}

// crowd is more strings than a list holds, all in the slot of the tag {t}.
func crowd(size int) *testdump.Builder {
	b := testdump.New()
	for i := range 300 {
		b.String(fmt.Sprint("{t}:item:", i), size)
	}
	return b
}

func TestDiffNeverCallsAnUnlistedKeyGone(t *testing.T) {
	older := crowd(1000).String("{t}:item:777", 50_000).String("report:daily", 60_000).Bytes()
	newer := crowd(1000).String("{t}:item:777", 10).Hash("fresh", 3).Bytes()
	result := diffOf(t, testreport.Summary(t, older), testreport.Summary(t, newer))

	shrunk := keyChange(t, result, "{t}:item:777")
	assert.Equal(t, diff.StatusShrank, shrunk.Status)
	assert.Nil(t, shrunk.MemoryAfter)
	assert.InDelta(t, 1100, shrunk.AfterAtMost, 100)
	assert.Equal(t, diff.StatusGone, keyChange(t, result, "report:daily").Status)
	assert.Equal(t, diff.StatusNew, keyChange(t, result, "fresh").Status)
}

// Whatever a diff states or bounds must hold for the keys themselves.
func TestDiffHoldsForEveryKeyAndPrefix(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 3))
		var summaries [2]*analyze.Summary
		truth := [2]map[string]int64{{}, {}}
		for side := range summaries {
			b := testdump.New()
			for i := range 4000 {
				name := fmt.Sprintf("%s:%d:x", []string{"a", "b", "c", "d"}[random.IntN(2)+side], i)
				if random.IntN(9) == 0 {
					b.Hash(name, 1+random.IntN(1<<random.IntN(9)))
				} else if random.IntN(5) > 0 {
					b.String(name, random.IntN(1<<random.IntN(14)))
				}
			}
			dump := b.Bytes()
			summaries[side] = testreport.Summary(t, dump)
			all, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Keep: 5000})
			require.NoError(t, err)
			for _, k := range all.Biggest(5000) {
				for _, name := range [][]byte{k.Name, k.Name[:2], k.Name[:len(k.Name)-1]} {
					truth[side][string(name)] += k.Memory
				}
			}
		}
		holds := func(name string, c diff.Change) {
			before, after := truth[0][name], truth[1][name]
			for _, side := range []struct {
				truth, atMost int64
				stated        *int64
			}{{before, c.BeforeAtMost, c.MemoryBefore}, {after, c.AfterAtMost, c.MemoryAfter}} {
				if side.atMost > 0 {
					require.LessOrEqual(t, side.truth, side.atMost, name)
				} else {
					require.Equal(t, side.truth, *side.stated, name)
				}
			}
			require.GreaterOrEqual(t, float64(after-before)/float64(c.Growth), 1.0, name)
		}
		diff := diffOf(t, summaries[0], summaries[1])
		require.NotEmpty(t, diff.Keys)
		for _, row := range diff.Keys {
			holds(string(row.Key), row.Change)
		}
		for _, row := range diff.Prefixes {
			holds(string(row.Prefix), row.Change)
		}
	}
}

func TestDiffWithADamagedSide(t *testing.T) {
	dump := crowd(1000).Bytes()
	for side := range 2 {
		cut, err := analyze.Summarize(bytes.NewReader(dump[:len(dump)/2]), analyze.DefaultSettings(), analyze.Options{})
		require.Error(t, err)
		sides := []*analyze.Summary{testreport.Summary(t, dump), testreport.Summary(t, dump)}
		sides[side] = cut
		result := diffOf(t, sides[0], sides[1])
		assert.False(t, result.Complete)
		assert.Equal(t, diff.StatusUnknown, result.Totals.Status)
		assert.NotRegexp(t, `"status":"(shrank|gone|grew|new|same)"`, testreport.JSON(t, result))
	}
}

func TestDiffSeesAFamilyLoseItsTTLs(t *testing.T) {
	night := func(expiring, lasting int) *analyze.Summary {
		b := testdump.New()
		for i := range expiring + lasting {
			if i < expiring {
				b.TTL(int64(100 + i))
			}
			b.String(fmt.Sprint("session:", i), 10)
		}
		return testreport.Summary(t, b.Bytes())
	}
	for _, c := range []struct {
		before, after [2]int
		losing        bool
	}{
		{[2]int{1000, 0}, [2]int{1000, 20}, true},
		{[2]int{1000, 0}, [2]int{0, 1000}, true},
		{[2]int{1000, 0}, [2]int{1000, 3}, false},
		{[2]int{700, 300}, [2]int{1400, 600}, false}, // it only grew
		{[2]int{700, 300}, [2]int{100, 300}, false},  // the others expired
		{[2]int{0, 500}, [2]int{0, 900}, false},
	} {
		diff := diffOf(t, night(c.before[0], c.before[1]), night(c.after[0], c.after[1]))
		assert.Equal(t, c.losing, diff.Patterns[0].LosingTTL, c)
		assert.Equal(t, c.losing, len(diff.Findings) == 1, c)
	}
}

// letters spells a number as a made-up word.
func letters(n int) (word string) {
	for n += 500; n > 0; n /= 20 {
		word += []string{"ba", "ce", "di", "fo", "gu", "ha", "je", "ki", "lo", "mu", "na", "pe", "ri", "so", "tu", "va", "we", "xi", "yo", "zu"}[n%20]
	}
	return word
}

func TestDiffLinesUpFamiliesThatOneNightDidNotLearn(t *testing.T) {
	night := func(carts int) *analyze.Summary {
		b := testdump.New()
		for i := range carts {
			b.String("cart:"+letters(i)+":items", 10)
		}
		return testreport.Summary(t, b.Bytes())
	}
	rows := diffOf(t, night(3), night(2000)).Patterns
	require.Len(t, rows, 1)
	assert.EqualValues(t, "cart:*:items", rows[0].Pattern)
	assert.EqualValues(t, []int64{3, 2000}, []int64{*rows[0].KeysBefore, *rows[0].KeysAfter})
}
