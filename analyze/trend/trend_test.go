package trend_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

const aDay = 86400

// shardOn is one shard's dump on a day, with so many keys of one size.
func shardOn(t *testing.T, day, shard, keys int) *analyze.Summary {
	b := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+day*aDay+shard*60)).String(fmt.Sprint("config:", shard), 500)
	for i := range keys {
		b.String(fmt.Sprintf("event:%d", 1_000_000*(shard+1)+i), 4000)
	}
	summary := testreport.Summary(t, b.Bytes())
	summary.Sources[0].Name = fmt.Sprintf("day%d/shard%d.rdb", day, shard)
	return summary
}

func nightsOf(t *testing.T, keys ...int) (nights []*analyze.Summary) {
	for day, n := range keys {
		nights = append(nights, shardOn(t, day, 0, n))
	}
	return nights
}

func trendOf(t *testing.T, maxMemory int64, summaries ...*analyze.Summary) *trend.Trend {
	var history trend.History
	for _, summary := range summaries {
		require.NoError(t, history.Add(summary))
	}
	return history.Trend(maxMemory)
}

func daysFromStart(at analyze.Time) float64 { return float64(at-testdump.SavedAt) / aDay }

func TestTrendIgnoresOneOddNight(t *testing.T) {
	limit := shardOn(t, 0, 0, 300).Restore.Bytes // reached on day 20
	perDay := shardOn(t, 0, 0, 110).Totals.Memory - shardOn(t, 0, 0, 100).Totals.Memory
	for odd := range 5 {
		for _, oddKeys := range []int{1, 290} {
			keys := []int{100, 110, 120, 130, 140}
			keys[odd] = oddKeys
			nights := nightsOf(t, keys...)
			trend := trendOf(t, limit, nights...)
			assert.Equal(t, perDay, *trend.BytesPerDay, keys)
			assert.InDelta(t, 20, daysFromStart(trend.FullAt), 0.5, keys)
			assert.EqualValues(t, "event:*", trend.Patterns[0].Pattern)
			assert.Equal(t, perDay, trend.Patterns[0].BytesPerDay)
			slices.Reverse(nights)
			assert.Equal(t, testreport.JSON(t, trend), testreport.JSON(t, trendOf(t, limit, nights...)))
		}
	}
}

func TestTrendOutlooks(t *testing.T) {
	for _, c := range []struct {
		keys    []int
		limit   int64
		outlook string
	}{
		{[]int{100, 110}, 1 << 30, trend.OutlookShort},
		{[]int{100, 110, 900}, 1 << 30, trend.OutlookShort},
		{[]int{100, 110, 120, 900}, 1 << 30, trend.OutlookShort},
		{[]int{100, 110, 120}, 1 << 30, trend.OutlookFilling},
		{[]int{100, 110, 120}, 0, trend.OutlookNoMaxMemory},
		{[]int{100, 110, 120}, 1 << 50, trend.OutlookNoGrowth},
		{[]int{100, 100, 100, 100, 900}, 1 << 30, trend.OutlookNoGrowth},
		{[]int{120, 110, 100}, 1 << 30, trend.OutlookNoGrowth},
		{[]int{100, 100, 100}, 1000, trend.OutlookFull},
	} {
		result := trendOf(t, c.limit, nightsOf(t, c.keys...)...)
		assert.Equal(t, c.outlook, result.Outlook, c)
		assert.Equal(t, c.outlook == trend.OutlookFilling || c.outlook == trend.OutlookFull, result.FullAt != 0, c)
		assert.NotEmpty(t, result.Message)
	}
}

func TestTrendGroupsShardsIntoNights(t *testing.T) {
	var inputs []*analyze.Summary
	for day := range 7 {
		inputs = append(inputs, shardOn(t, day, 0, 100+10*day), shardOn(t, day, 1, 20))
	}
	inputs[5].Fail(errors.New("cut short"))
	inputs[7] = analyze.Unreadable("day3/shard1.rdb", errors.New("empty"), analyze.DefaultSettings())
	inputs = append(inputs, shardOn(t, 0, 1, 20)) // a copy

	trend := trendOf(t, shardOn(t, 0, 0, 300).Restore.Bytes, inputs...)
	assert.False(t, trend.Complete)
	require.Len(t, trend.Nights, 5)
	for _, night := range trend.Nights {
		assert.Equal(t, 2, night.Dumps)
	}
	assert.Len(t, trend.LeftOut, 4)
	assert.InDelta(t, 20, daysFromStart(trend.FullAt), 0.5)
	assert.Equal(t, "day6/shard0.rdb", trend.Shard.Name)
}

func TestTrendFollowsTheShardThatFillsFirst(t *testing.T) {
	var inputs []*analyze.Summary
	for day := range 5 {
		inputs = append(inputs, shardOn(t, day, 0, 250), shardOn(t, day, 1, 100+20*day))
	}
	trend := trendOf(t, shardOn(t, 0, 0, 300).Restore.Bytes, inputs...)
	assert.InDelta(t, 10, daysFromStart(trend.FullAt), 0.5)
}

func TestACorrectedModelIsNoGrowth(t *testing.T) {
	for name, earlier := range map[string]func(*summary.Model){
		"revision": func(m *summary.Model) { m.Revision-- },
		"mode":     func(m *summary.Model) { m.Cluster = !m.Cluster },
	} {
		// Fewer keys stand in for the smaller sizes of the first nights.
		nights := nightsOf(t, 90, 90, 100, 100)
		assert.Positive(t, *trendOf(t, 0, nights...).BytesPerDay)
		for _, night := range nights[:2] {
			earlier(&night.Sources[0].Model)
		}
		trend := trendOf(t, 0, nights...)
		assert.Nil(t, trend.BytesPerDay, name)
		assert.Contains(t, fmt.Sprint(trend.Notes), "leaves out 2 nights", name)
		assert.Zero(t, *trendOf(t, 0, append(nights, shardOn(t, 4, 0, 100))...).BytesPerDay, name)
	}
}
