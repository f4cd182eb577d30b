package trend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// What a [Trend] foresees.
const (
	OutlookFilling     = "filling"
	OutlookFull        = "already-full"
	OutlookNoGrowth    = "no-growth"
	OutlookShort       = "too-little-history"
	OutlookNoMaxMemory = "no-maxmemory"
)

// The figures that a forecast can follow.
const (
	FigureUsedMem = "used-mem"      // what maxmemory limits
	FigureRestore = "restore-total" // for dumps that do not record that, or are sized for another release
)

const (
	farthestDays = 36525
	// A server at its limit evicts or refuses writes, and so levels off at this share of it or more.
	plateau = 0.99
	// forgetSpan is how long a shard that no longer appears is still taken to be growing.
	forgetSpan = 2 * week
)

// A ShardTrend is the line fitted to one shard's recent growth.
type ShardTrend struct {
	Name         string       `json:"name"` // of its last dump
	At           summary.Time `json:"at"`   // when that was saved
	Figure       string       `json:"figure"`
	Bytes        int64        `json:"bytes"`         // of the figure, on the line
	RestoreBytes int64        `json:"restore_bytes"` // likewise
	BytesPerDay  int64        `json:"bytes_per_day"`
	Since        summary.Time `json:"since"`           // when it began to grow at that pace, or the first night fitted
	Swing        int64        `json:"swing,omitempty"` // from the bottom to the top of its weekly or daily cycle
	FullAt       summary.Time `json:"full_at,omitempty"`

	shard    *shard
	measured series
	line     line
	growing  bool // by more than noise explains
	full     bool
	daysLeft float64 // from At
}

// A StaleShard has no dump from the last night.
type StaleShard struct {
	Name    string       `json:"name"` // of its last dump
	SavedAt summary.Time `json:"saved_at"`
}

// FullWithin reports whether memory is full, or clearly runs out within a span of the last night. It is meant
// for alerts: unlike FullAt, it holds back while noise, or a weekly cycle not yet seen, could explain the growth.
func (t *Trend) FullWithin(span time.Duration) bool {
	return slices.ContainsFunc(t.Shards, func(s *ShardTrend) bool {
		if s.FullAt == 0 || s.full {
			return s.full
		}
		left := span.Hours()/24 + days(s.At, t.lastSave)
		return s.line.daysTo(float64(t.MaxMemory), s.leastPerDay()) <= left
	})
}

// leastPerDay is the pace that the shard is all but sure to keep.
func (s *ShardTrend) leastPerDay() float64 {
	const margin, weeklySwing = 2, 0.25
	least := s.line.perDay - margin*s.line.slopeError
	switch span := days(s.measured[0].At, s.At); {
	case span < 7:
		rise := s.line.level - float64(s.measured[0].Bytes)
		least = min(least, (rise-weeklySwing*s.line.level)/span)
	case span < 21: // too short to be sure of a cycle, so go by the change from a week before
		for _, p := range s.measured.last(2) {
			earlier := slices.MinFunc(s.measured, func(a, b Point) int {
				return cmp.Compare(math.Abs(days(a.At, p.At)-7), math.Abs(days(b.At, p.At)-7))
			})
			least = min(least, float64(p.Bytes-earlier.Bytes)/7)
		}
	}
	return least
}

// restoreTotals leaves out the dumps that were not sized as the last one is.
func (s *shard) restoreTotals() series {
	return s.series(func(d *dump) int64 {
		if last := s.latest(); d.roughTypes != last.roughTypes || d.Model.Disagrees(&last.Model) {
			return -1
		}
		return d.RestoreBytes
	})
}

func usedMem(d *dump) int64 { return cmp.Or(d.UsedMemory, -1) }

// figureOf returns the figure to forecast a shard by.
func (t *Trend) figureOf(s *shard) (figure string, measured series) {
	used := s.series(usedMem)
	if t.settings.Sizing.Target == "" && s.latest().UsedMemory > 0 && len(used) >= min(len(s.dumps), steadyNights) {
		return FigureUsedMem, used
	}
	return FigureRestore, s.restoreTotals()
}

func (t *Trend) forecast(nights []night) {
	shards := followShards(nights)
	changes := reshards(shards, nights)
	shards = slices.DeleteFunc(shards, func(s *shard) bool { return s.removed })
	for _, s := range shards {
		t.lastSave = max(t.lastSave, s.latest().SavedAt)
	}
	tooShort, longest := series{}.whyTooShort(), 0
	var fullest *shard
	var fullestNow int64
	for _, s := range shards {
		age := t.lastSave - s.latest().SavedAt
		if age > nightSpan || s.stuck() {
			t.Stale = append(t.Stale, StaleShard{s.latest().Name, s.latest().SavedAt})
		}
		if age > forgetSpan && !s.stuck() {
			continue
		}
		figure, measured := t.figureOf(s)
		if fullest == nil || measured.end().Bytes > fullestNow {
			fullest, fullestNow = s, measured.end().Bytes
		}
		lacks := measured.whyTooShort()
		if lacks == "" && !measured.steady() {
			lacks = fmt.Sprintf("the %d nights disagree, and it takes %d to tell which is odd", len(measured), steadyNights)
		}
		if lacks == "" {
			t.Shards = append(t.Shards, t.fitShard(s, figure, measured, changes))
		} else if len(measured) > longest {
			tooShort, longest = lacks, len(measured)
		}
	}
	slices.SortStableFunc(t.Shards, func(a, b *ShardTrend) int {
		return cmp.Or(cmp.Compare(days(0, a.At)+a.daysLeft, days(0, b.At)+b.daysLeft), cmp.Compare(b.Bytes, a.Bytes))
	})
	if len(t.Shards) == 0 {
		t.Outlook, t.Message = OutlookShort, "Too little history for a forecast: "+tooShort+"."
	} else {
		t.Shard, t.FullAt, fullest = t.Shards[0], t.Shards[0].FullAt, t.Shards[0].shard
		t.Outlook, t.Message = t.outlookOf(t.Shard)
		if t.Shard.Figure == FigureUsedMem {
			restore := fullest.restoreTotals().rescaled(changes).fit()
			t.Shard.RestoreBytes = rounded(restore.level)
		}
	}
	if t.MaxMemory > 0 && fullestNow >= t.MaxMemory && t.Outlook != OutlookFull {
		t.Message += fmt.Sprintf(" The last night taken alone is already full, at %s.", units.Size(fullestNow))
	}
	if s := t.Shard; s != nil && s.line.lastOdd && math.Abs(float64(s.measured.end().Bytes)-s.line.level) > 0.05*s.line.level {
		t.Notes = append(t.Notes, fmt.Sprintf("The last night, at %s, is off the line. It counts only if the next one agrees.", units.Size(s.measured.end().Bytes)))
	}
	t.Message += t.staleWarning()
	if fullest != nil {
		t.Chart = t.chart(t.figureOf(fullest))
	}
}

func (t *Trend) fitShard(s *shard, figure string, measured series, reshards []summary.Time) *ShardTrend {
	l, limit := measured.rescaled(reshards).fit(), float64(t.MaxMemory)
	at := s.latest().SavedAt
	l.level += l.perDay * days(l.at, at) // a day's peak can be hours before the last dump
	l.at = at
	trend := &ShardTrend{
		Name: s.latest().Name, At: at, Figure: figure, Bytes: rounded(l.level), RestoreBytes: s.latest().RestoreBytes,
		BytesPerDay: rounded(l.perDay), Since: l.since, Swing: rounded(slices.Max(l.cycle) - slices.Min(l.cycle)),
		shard: s, measured: measured, line: l, daysLeft: math.Inf(1),
	}
	if figure == FigureRestore {
		trend.RestoreBytes = trend.Bytes
	}
	trend.growing = trend.BytesPerDay > 0 && (l.perDay > 1.5*l.slopeError || len(measured) < steadyNights)
	switch left := l.daysTo(limit, l.perDay); {
	case limit == 0:
	case l.level >= limit || !trend.growing && l.peak() >= plateau*limit:
		trend.full, trend.daysLeft, trend.FullAt = true, 0, at
	case trend.growing && left <= min(farthestDays, days(at, aggregate.LastTime)):
		trend.daysLeft, trend.FullAt = left, at+summary.Time(left*units.Day)
	}
	return trend
}

func (t *Trend) outlookOf(s *ShardTrend) (outlook, message string) {
	limit, uses := "maxmemory ("+units.Size(t.MaxMemory)+")", "%s has a used-mem of about %s"
	if s.Figure == FigureRestore {
		uses = "%s needs about %s to restore"
	}
	uses = fmt.Sprintf(uses, keyname.Display(s.Name), units.Size(s.Bytes))
	gains := fmt.Sprintf("%s and has gained %s a day since %s", uses, units.Size(s.BytesPerDay), units.Date(s.Since))
	switch {
	case s.full:
		return OutlookFull, fmt.Sprintf("Already full: %s, and reaches %s.", uses, limit)
	case !s.growing:
		return OutlookNoGrowth, fmt.Sprintf("No date: %s and is not growing.", uses)
	case t.MaxMemory == 0:
		return OutlookNoMaxMemory, gains + "."
	case s.FullAt == 0:
		return OutlookNoGrowth, fmt.Sprintf("No date: %s, which takes over a century to reach %s.", gains, limit)
	case s.FullAt < t.lastSave:
		return OutlookFilling, fmt.Sprintf("Was due to reach %s on %s, before the last night: %s.", limit, units.Date(s.FullAt), gains)
	}
	return OutlookFilling, fmt.Sprintf("Reaches %s on %s, %s after the last night: %s.", limit, units.Date(s.FullAt), units.Span(int64(s.FullAt-t.lastSave)), gains)
}

func (t *Trend) staleWarning() string {
	if len(t.Stale) == 0 {
		return ""
	}
	others := ""
	if len(t.Stale) > 1 {
		others = fmt.Sprintf(", and so are %d more", len(t.Stale)-1)
	}
	return fmt.Sprintf(" It may be fuller than this, since a shard is stale%s: %s was last saved on %s.", others, keyname.Display(t.Stale[0].Name), units.Date(t.Stale[0].SavedAt))
}

// A Chart is all that it takes to draw the forecast.
type Chart struct {
	Figure   string       `json:"figure"`
	From     summary.Time `json:"from"`
	Until    summary.Time `json:"until"`
	Top      int64        `json:"top"`      // the most bytes to be drawn, maxmemory included
	Measured []Point      `json:"measured"` // of the shard that fills first, or else of the fullest
	// Forecast runs from that shard's last night to Until, which is FullAt unless that is far off.
	Forecast []Point `json:"forecast"`
}

func (t *Trend) chart(figure string, measured series) *Chart {
	const farthest, mostPoints = 8, 120 // the first in spans of the history, so that its nights stay apart
	c := &Chart{Figure: figure, From: measured[0].At, Until: measured.end().At, Top: t.MaxMemory, Measured: measured, Forecast: []Point{}}
	if s := t.Shard; s != nil {
		span := summary.Time(measured.span())
		c.Until = min(cmp.Or(s.FullAt, s.At+span/2), s.At+farthest*span, aggregate.LastTime)
		l := s.line
		if s.Swing > 0 && c.Until-s.At <= mostPoints*l.phase {
			for at := s.At; at < c.Until; at += l.phase {
				c.Forecast = append(c.Forecast, Point{at, max(rounded(l.bytesAt(at)), 0)})
			}
		} else {
			c.Forecast = append(c.Forecast, Point{s.At, max(rounded(l.peak()), 0)})
		}
		end := Point{c.Until, max(rounded(l.peak()+l.perDay*days(s.At, c.Until)), 0)}
		if c.Until == s.FullAt && !s.full {
			end.Bytes = t.MaxMemory
		}
		c.Forecast = append(c.Forecast, end)
	}
	for _, p := range slices.Concat(c.Measured, c.Forecast) {
		c.Top = max(c.Top, p.Bytes)
	}
	return c
}
