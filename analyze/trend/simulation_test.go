package trend_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
)

var (
	seeds = flag.Int("seeds", 6, "simulated histories of each scenario")
	noisy = flag.Float64("noise", 0.005, "the most noise, as a share of the size")
)

const gigabyte = 1e9

// A simulation draws the parameters of one history. Sizes are in gigabytes, and day 0 is the last night.
type simulation struct{ *rand.Rand }

func (s simulation) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

// A course is the size of each shard on a day, without noise.
type course func(day float64) []float64

func single(size func(day float64) float64) course {
	return func(day float64) []float64 { return []float64{size(day)} }
}

// leak is growth that started between some days ago.
func (s simulation) leak(soonest, latest float64) func(float64) float64 {
	start, pace := -s.between(soonest, latest), s.between(0.005, 0.03)
	return func(day float64) float64 { return pace * max(day-start, 0) }
}

// growth is steady, and leaves a size of 1 on day 0.
func (s simulation) growth() func(float64) float64 {
	pace := s.between(0.003, 0.007)
	return func(day float64) float64 { return 1 + pace*day }
}

// weekly is a wave, a dip at the weekend, or a backlog that is cleared once a week.
func (s simulation) weekly() func(float64) float64 {
	swing, shift, shape := s.between(0.04, 0.2), float64(s.IntN(7)), s.IntN(3)
	return func(day float64) float64 {
		weekday := math.Mod(math.Round(day)+shift+7000, 7)
		return swing * []float64{math.Sin(2*math.Pi*weekday/7) / 2, -math.Floor(weekday / 5), weekday / 6}[shape]
	}
}

// stepped multiplies a size from a recent day on.
func (s simulation) stepped(factor float64) course {
	growth, when := s.growth(), -s.between(1.5, 30)
	return single(func(day float64) float64 {
		if day < when {
			return growth(day)
		}
		return growth(day) + (factor-1)*growth(when)
	})
}

func (s simulation) resharded(before, after int) course {
	growth, when := s.growth(), -s.between(1.5, 30)
	return func(day float64) []float64 {
		n := map[bool]int{true: before, false: after}[day < when]
		return slices.Repeat([]float64{growth(day) * float64(after) / float64(n)}, n)
	}
}

var scenarios = []struct {
	name   string
	hourly bool
	course func(s simulation) course
}{
	{"steady", false, func(s simulation) course { return single(s.growth()) }},
	{"leak", false, func(s simulation) course {
		leak := s.leak(7, 60)
		return single(func(day float64) float64 { return 1 + leak(day) })
	}},
	{"leak of a few days", false, func(s simulation) course {
		leak := s.leak(3, 7)
		return single(func(day float64) float64 { return 1 + 2*leak(day) })
	}},
	{"leak slowed", false, func(s simulation) course {
		growth, fixed := s.growth(), -s.between(14, 40)
		return single(func(day float64) float64 { return 2 + growth(day) + 0.015*min(day-fixed, 0) })
	}},
	{"cleanup", false, func(s simulation) course { return s.stepped(s.between(0.5, 0.9)) }},
	{"upgrade", false, func(s simulation) course { return s.stepped(s.between(1.05, 1.3)) }},
	{"weekly cycle", false, func(s simulation) course {
		growth, weekly := s.growth(), s.weekly()
		return single(func(day float64) float64 { return growth(day) + weekly(day) })
	}},
	{"weekly cycle and leak", false, func(s simulation) course {
		leak, weekly := s.leak(7, 60), s.weekly()
		return single(func(day float64) float64 { return 1 + leak(day) + weekly(day) })
	}},
	{"imports", false, func(s simulation) course {
		growth, every, shift := s.growth(), s.between(8, 12), s.Float64()
		return single(func(day float64) float64 { return growth(every * math.Floor(day/every+shift)) })
	}},
	{"one shard of six leaks", false, func(s simulation) course {
		leak := s.leak(7, 30)
		return func(day float64) []float64 { return []float64{1, 1.01, 1 + leak(day), 0.99, 1.02, 0.9} }
	}},
	{"three shards to five", false, func(s simulation) course { return s.resharded(3, 5) }},
	{"four shards to three", false, func(s simulation) course { return s.resharded(4, 3) }},
	{"hourly with a daily cycle", true, func(s simulation) course {
		pace, swing, shift := s.between(0.01, 0.03), s.between(0.05, 0.2), s.Float64()
		return single(func(day float64) float64 { return 1 + pace*day + swing*math.Sin(2*math.Pi*(day+shift)) })
	}},
	{"hourly with a new leak", true, func(s simulation) course {
		leak, swing, shift := s.leak(1, 3), s.between(0, 0.1), s.Float64()
		return single(func(day float64) float64 { return 1 + 5*leak(day) + swing*math.Sin(2*math.Pi*(day+shift)) })
	}},
}

// snapshots returns the dumps of some days. Half of their noise
// lasts for days, and one in 40 is odd. Nothing but names tells the shards apart.
func (s simulation) snapshots(sizes course, from, interval float64) (snapshots [][]*analyze.Summary) {
	noise, lasting := s.between(*noisy/5, *noisy), map[int]float64{}
	for day := from; day < interval/2; day += interval {
		var dumps []*analyze.Summary
		late, odd := s.IntN(300), 1.0
		if s.IntN(40) == 0 {
			odd = s.between(0.5, 1.5)
		}
		for i, size := range sizes(day) {
			lasting[i] = 0.8*lasting[i] + 0.6*s.NormFloat64()
			bytes := int64(gigabyte * size * odd * (1 + noise*(lasting[i]+s.NormFloat64())/math.Sqrt2))
			source := summary.Source{
				Name: fmt.Sprintf("shard%d.rdb", i), SavedAt: summary.Time(testdump.SavedAt + int(day*aDay) + late + i),
				Tally: summary.Tally{Keys: int64(size * 1e6), Memory: bytes / 2}, RestoreBytes: bytes / 2, UsedMemory: bytes,
			}
			dumps = append(dumps, &analyze.Summary{Sources: []aggregate.SourceSummary{{Source: source}}})
		}
		snapshots = append(snapshots, dumps)
	}
	return snapshots
}

// peakUntil returns the most that any shard holds from day 0 until a day.
func peakUntil(sizes course, end float64) (peak float64) {
	for day := 0.0; day < end; day += 1.0 / 24 {
		peak = max(peak, slices.Max(sizes(day)))
	}
	return peak
}

// limit draws a limit that is first reached between two days, and returns it with the very day.
func (s simulation) limit(sizes course, soonest, latest float64) (limit, reached float64) {
	for limit = s.between(peakUntil(sizes, soonest), peakUntil(sizes, latest)); slices.Max(sizes(reached)) < limit; {
		reached += 1.0 / 24
	}
	return limit, reached
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func TestForecastMeetsTheTrueDay(t *testing.T) {
	for _, scenario := range scenarios {
		var misses, shares []float64
		for seed := range *seeds {
			s := simulation{rand.New(rand.NewPCG(uint64(seed), 1))}
			sizes, from, interval := scenario.course(s), -math.Round(s.between(45, 100)), 1.0
			if scenario.hourly {
				from, interval = -math.Round(s.between(3, 12)), 1.0/24
			}
			limit, reached := s.limit(sizes, 14, 60)
			result := trendOf(t, int64(limit*gigabyte), slices.Concat(s.snapshots(sizes, from, interval)...)...)
			assert.Empty(t, result.Stale, scenario.name)
			miss := math.Abs(daysFromStart(result.FullAt) - reached)
			misses, shares = append(misses, miss), append(shares, miss/reached)
		}
		t.Logf("%-26s off by %.1f days (%.0f%%) at the median, %.1f days (%.0f%%) at the 90th percentile, %.1f days at worst", scenario.name,
			quantile(misses, 0.5), 100*quantile(shares, 0.5), quantile(misses, 0.9), 100*quantile(shares, 0.9), quantile(misses, 1))
		assert.Less(t, quantile(shares, 0.5), 0.15, scenario.name)
		assert.Less(t, quantile(shares, 0.9), 0.4, scenario.name)
	}
}

// warns judges the last of some nights, of which two weeks are kept whole and then one a week.
func warns(t *testing.T, nights [][]*analyze.Summary, limit float64) bool {
	var kept []*analyze.Summary
	for i, night := range nights {
		if len(nights)-i <= 14 || i%7 == 0 {
			kept = append(kept, night...)
		}
	}
	return trendOf(t, int64(limit*gigabyte), kept...).FullWithin(14 * 24 * time.Hour)
}

func TestFullWithinIsQuietForAYear(t *testing.T) {
	years, alarms := max(*seeds/10, 1), 0
	for seed := range years {
		s := simulation{rand.New(rand.NewPCG(uint64(seed), 2))}
		weekly := s.weekly()
		sizes := single(func(day float64) float64 { return 1 + weekly(day) })
		peak := peakUntil(sizes, 7)
		nights := s.snapshots(sizes, -364, 1)
		for night := 0; night < len(nights); night += max(40 / *seeds, 1) {
			if warns(t, nights[:night+1], peak/0.85) {
				t.Log("false alarm: seed", seed, "night", night)
				alarms++
			}
		}
	}
	t.Logf("%d false alarms in %d years at 85%% of maxmemory", alarms, years)
	assert.LessOrEqual(t, alarms, years/2)
}

func TestFullWithinIsQuietOnHourlyCycles(t *testing.T) {
	for seed := range max(*seeds/10, 1) {
		s := simulation{rand.New(rand.NewPCG(uint64(seed), 4))}
		weekly, swing := s.weekly(), s.between(0.02, 0.1)
		sizes := single(func(day float64) float64 { return 1 + weekly(day) + swing*math.Sin(2*math.Pi*day) })
		hours, limit := s.snapshots(sizes, -35, 1.0/24), int64(gigabyte*peakUntil(sizes, 7)/0.85)
		for n := 40; n < len(hours); n += 41 {
			assert.False(t, trendOf(t, limit, slices.Concat(hours[:n]...)...).FullWithin(14*24*time.Hour), "seed %d, hour %d", seed, n)
		}
	}
}

func TestFullWithinWarnsOfALeak(t *testing.T) {
	var notice []float64
	for seed := range *seeds {
		s := simulation{rand.New(rand.NewPCG(uint64(seed), 3))}
		weekly, leak := s.weekly(), s.leak(27, 50)
		sizes := single(func(day float64) float64 { return 1 + weekly(day) + leak(day) })
		limit, reached := s.limit(func(day float64) []float64 { return sizes(day - 14) }, 7, 14)
		nights, days := s.snapshots(sizes, -100, 1), 30
		for days > 0 && !warns(t, nights[:len(nights)-days], limit) {
			days--
		}
		notice = append(notice, float64(days)+reached-14)
	}
	t.Logf("days of notice: %.1f at least, %.1f at the 10th percentile, %.1f at the median, %.1f at most",
		quantile(notice, 0), quantile(notice, 0.1), quantile(notice, 0.5), quantile(notice, 1))
	assert.Greater(t, quantile(notice, 0.1), 5.0)
	assert.InDelta(t, 13, quantile(notice, 0.5), 4)
}
