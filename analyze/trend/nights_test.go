package trend_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
)

const anHour = 3600

// made is a dump with a kilobyte for each key. Dumps have the same names if they have the same seed; 0 stands for redacted ones.
func made(name string, second, keys, seed int) *analyze.Summary {
	source := aggregate.SourceSummary{
		Source:   summary.Source{Name: name, SavedAt: summary.Time(testdump.SavedAt + second), RestoreBytes: int64(keys) * 1000},
		Identity: aggregate.Identity{KeysRead: int64(keys), CRC: fmt.Sprint(name[len(name)-1], second, keys, seed)},
	}
	source.Keys, source.Memory = int64(keys), source.RestoreBytes
	for i := 0; i < 20 && seed > 0; i++ {
		source.Sample = append(source.Sample, uint64(i<<32+seed))
	}
	return &analyze.Summary{Sources: []aggregate.SourceSummary{source}}
}

func report(dumps ...*analyze.Summary) *analyze.Summary {
	whole := &analyze.Summary{}
	for _, dump := range dumps {
		whole.Sources = append(whole.Sources, dump.Sources...)
	}
	return whole
}

func TestSnapshotsAreToldFromShards(t *testing.T) {
	const lasting, fleeting, redacted = 0, 1, 2
	for name, c := range map[string]struct {
		every, shards, stagger, names int
		window                        time.Duration
	}{
		"hourly":                           {anHour, 1, 0, lasting, 0},
		"hourly cache":                     {anHour, 1, 0, fleeting, 0},
		"hourly and redacted":              {anHour, 1, 0, redacted, 0},
		"half-hourly":                      {anHour / 2, 1, 0, lasting, 0},
		"cache every six hours":            {6 * anHour, 1, 0, fleeting, 0},
		"hourly shards of a cache":         {anHour, 3, 60, fleeting, 0},
		"shards in turn, hourly":           {anHour, 3, 1200, lasting, 0},
		"shards of a cache in turn":        {anHour, 2, 1500, fleeting, 30 * time.Minute},
		"nightly shards, redacted":         {aDay, 4, anHour, redacted, 0},
		"nightly shards over eleven hours": {aDay, 12, anHour, lasting, 0},
	} {
		history, snapshots := trend.History{Window: c.window}, 4*aDay/c.every+1
		for i := range snapshots {
			for shard := range c.shards {
				second := i*c.every + shard*c.stagger + i*i%3
				seed := []int{1 + shard, 1 + shard + 100*i, 0}[c.names]
				require.NoError(t, history.Add(made(fmt.Sprint(i*c.shards+shard), second, 5000+1000*shard+i*c.every/1800, seed)))
			}
		}
		result := history.Trend(1 << 30)
		assert.Len(t, result.Nights, snapshots, name)
		assert.Len(t, result.Shards, c.shards, name)
		assert.Empty(t, result.LeftOut, name)
		assert.Empty(t, result.Stale, name)
		assert.InEpsilon(t, 48_000*c.shards, *result.BytesPerDay, 0.01, name)
		assert.InEpsilon(t, 48_000, result.Shard.BytesPerDay, 0.01, name)
	}
}

func TestAStaleShardHidesNoGrowth(t *testing.T) {
	for _, c := range []struct {
		fault      string
		reports    bool
		from, seed int // the first night given; 0 for redacted
	}{
		{"stuck", true, 0, 1}, {"stuck", false, 0, 1}, {"stuck", true, 0, 0}, {"stuck", true, 20, 1}, {"stuck", false, 20, 1},
		{"missing", true, 0, 1}, {"missing", false, 0, 1}, {"damaged", true, 0, 1}, {"damaged", false, 0, 1},
	} {
		var inputs []*analyze.Summary
		for night := c.from; night < 30; night++ {
			third := made(fmt.Sprint(night, "/c"), min(night, 14)*aDay, 300, 3*c.seed)
			if c.fault == "damaged" && night > 14 {
				third = made(fmt.Sprint(night, "/c"), night*aDay, 10, 3*c.seed)
				third.Fail(errors.New("cut short"))
			}
			dumps := []*analyze.Summary{
				made(fmt.Sprint(night, "/a"), night*aDay, 320+20*max(night-20, 0), c.seed), made(fmt.Sprint(night, "/b"), night*aDay, 400, 2*c.seed), third,
			}
			if c.fault == "missing" && night > 14 {
				dumps = dumps[:2]
			}
			if c.reports {
				dumps = []*analyze.Summary{report(dumps...)}
			}
			inputs = append(inputs, dumps...)
		}
		result := trendOf(t, 720_000, inputs...)
		assert.InDelta(t, 40, daysFromStart(result.FullAt), 0.1, c)
		assert.Contains(t, result.Message, "a shard is stale", c)
		if assert.Len(t, result.Stale, 1, c) {
			assert.InDelta(t, 14, daysFromStart(result.Stale[0].SavedAt), 0.1, c)
		}
	}
}

func TestShardsAreFollowedByTheirKeys(t *testing.T) {
	var inputs []*analyze.Summary
	for night := range 12 { // the two swap names each night, and sizes on the tenth
		inputs = append(inputs, made(fmt.Sprint("dump", night%2), night*aDay, 500, 1), made(fmt.Sprint("dump", 1-night%2), night*aDay, 100+40*night, 2))
	}
	assert.InDelta(t, 15, daysFromStart(trendOf(t, 700_000, inputs...).FullAt), 0.1)
}

func TestForecastIsOfUsedMem(t *testing.T) {
	for name, c := range map[string]struct {
		used    func(night int) int
		target  string
		outlook string
		due     float64
	}{
		"twice the restore total": {func(night int) int { return 200 + 20*night }, "", trend.OutlookFilling, 40},
		"held at the limit":       {func(night int) int { return 996 + night%3 }, "", trend.OutlookFull, 9},
		"recorded only lately":    {func(night int) int { return (200 + 20*night) * (night / 5) }, "", trend.OutlookFilling, 40},
		"not recorded":            {func(int) int { return 0 }, "", trend.OutlookFilling, 90},
		"for another release":     {func(night int) int { return 200 + 20*night }, "valkey-9.1", trend.OutlookFilling, 90},
	} {
		var inputs []*analyze.Summary
		for night := range 10 {
			dump := made("dump", night*aDay, 100+10*night, 1)
			dump.Sources[0].UsedMemory, dump.Settings.Sizing.Target, dump.Settings.MaxElements = 1000*int64(c.used(night)), c.target, int64(night)
			inputs = append(inputs, dump)
		}
		result := trendOf(t, 1e6, inputs...)
		assert.Equal(t, c.outlook, result.Outlook, name)
		assert.InDelta(t, c.due, daysFromStart(result.FullAt), 0.1, name)
		assert.EqualValues(t, 190_000, result.Shard.RestoreBytes, name)
		assert.Equal(t, result.Shard.At, result.Chart.Forecast[0].At, name)
		if end := result.Chart.Forecast[len(result.Chart.Forecast)-1]; c.due == 40 {
			assert.Equal(t, trend.Point{At: result.FullAt, Bytes: 1e6}, end, name)
		}
		assert.False(t, slices.ContainsFunc(result.Chart.Measured, func(p trend.Point) bool { return p.Bytes > result.Chart.Top || p.Bytes == 0 }), name)
	}
}
