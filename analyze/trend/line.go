package trend

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	fewestNights = 3
	steadyNights = 5                       // the fewest among which an odd one shows
	shortestSpan = units.Day + units.Day/2 // three nightly backups, one of them late
	fittedPoints = 120
	week         = 7 * units.Day
)

// A Point is a number of bytes at a time.
type Point struct {
	At    summary.Time `json:"at"`
	Bytes int64        `json:"bytes"`
}

// A series has its oldest point first, and no two of one time.
type series []Point

func (s series) end() Point { return s[len(s)-1] }

func (s series) last(n int) series { return s[max(len(s)-n, 0):] }

func (s series) span() int64 { return int64(s.end().At - s[0].At) }

func days(from, to summary.Time) float64 { return float64(to-from) / units.Day }

// whyTooShort says why a series is too short to fit a line to, or returns "".
func (s series) whyTooShort() string {
	switch {
	case len(s) < fewestNights:
		return fmt.Sprintf("%s, and it takes %d", units.Of(int64(len(s)), "whole night"), fewestNights)
	case s.span() < shortestSpan:
		return fmt.Sprintf("the snapshots span %s, and it takes %s", units.Span(s.span()), units.Span(shortestSpan))
	}
	return ""
}

// between returns the bytes a day, and the seconds, from each point to the next.
func (s series) between() (slopes, gaps []float64) {
	for i, p := range s[1:] {
		slopes, gaps = append(slopes, float64(p.Bytes-s[i].Bytes)/days(s[i].At, p.At)), append(gaps, float64(p.At-s[i].At))
	}
	return slopes, gaps
}

// steady reports whether there are enough points to tell an odd one, or none of them is odd.
func (s series) steady() bool {
	slopes, _ := s.between()
	typical := arith.Median(slopes)
	return len(s) >= steadyNights || !slices.ContainsFunc(slopes, func(slope float64) bool { return math.Abs(slope-typical) > math.Abs(typical)/2 })
}

// peaks returns a point for each period, counted back from the last: its
// highest, or the second highest of many, so that an odd one is passed over.
func (s series) peaks(period summary.Time) (peaks series) {
	const many = 6
	_, gaps := s.last(steadyNights).between()
	end := s.end().At + min(summary.Time(arith.Median(gaps)), period)/2 // between saves, so that a late one stays in its period
	byPeriod := map[summary.Time]series{}
	for _, p := range s {
		byPeriod[(end-p.At)/period] = append(byPeriod[(end-p.At)/period], p)
	}
	peakOf := func(points series) Point {
		slices.SortFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.At, a.At)) })
		return points[arith.OneIf(len(points) >= many)]
	}
	last := peakOf(byPeriod[0]).At
	for ago, points := range byPeriod {
		peaks = append(peaks, Point{last - ago*period, peakOf(points).Bytes})
	}
	slices.SortFunc(peaks, func(a, b Point) int { return cmp.Compare(a.At, b.At) })
	return peaks
}

// A line is the recent growth of a series.
type line struct {
	since, at  summary.Time // the last bend, and the last point
	level      float64      // at the last point
	perDay     float64
	slopeError float64      // of perDay
	cycle      []float64    // what each phase adds to the level, from that of the last point on
	phase      summary.Time // the length of one
	lastOdd    bool         // the last point is left out as an outlier
}

// fit returns the line of a series that has no shortfall. Snapshots that are hours apart
// count by each day's peak, but singly in the first days, or when growth has just taken off.
func (s series) fit() line {
	_, gaps := s.last(2 * steadyNights).between()
	phases := min(math.Round(units.Day/arith.Median(gaps)), 24)
	if phases < 2 {
		return s.fitCycle(week, 7)
	}
	hours, peaks := s.peaks(summary.Time(units.Day/phases)), s.peaks(units.Day)
	if len(hours) < fewestNights {
		hours = s
	}
	hourly := hours.fitCycle(units.Day, int(phases))
	if s.span() < steadyNights*units.Day || len(peaks) < fewestNights {
		return hourly
	}
	daily := peaks.fitCycle(week, 7)
	usual := 0.0
	for _, p := range peaks.last(2 * 7) {
		if p.At < hourly.since {
			usual = max(usual, float64(p.Bytes))
		}
	}
	if days(hourly.since, hourly.at) < fewestNights && hourly.perDay > daily.perDay && hourly.peak() > 1.02*usual {
		return hourly
	}
	return daily
}

// fitCycle tries noise that lasts for different times, with and without a cycle, and keeps the best fit.
func (s series) fitCycle(period summary.Time, phases int) line {
	s = s.last(fittedPoints)
	l := line{since: s[0].At, at: s.end().At, cycle: make([]float64, phases), phase: period / summary.Time(phases)}
	var when, values []float64
	inPhase := make([][]float64, phases)
	for phase := range inPhase {
		inPhase[phase] = make([]float64, len(s))
	}
	for i, p := range s {
		when, values, inPhase[l.phaseAt(p.At)][i] = append(when, days(l.at, p.At)), append(values, float64(p.Bytes)), 1
	}
	var fits []regression
	for _, carry := range []float64{0, 0.7, 0.97} { // from one phase to the next
		data := newDataset(when, values, math.Pow(carry, 1/days(0, l.phase)))
		if fits = append(fits, newRegression(data, nil).withChanges()); len(s) >= phases+3 && s.span() > int64(period) {
			fits = append(fits, newRegression(data, inPhase[1:]).withChanges())
		}
		if len(s) < steadyNights {
			break
		}
	}
	best := slices.MinFunc(fits, func(a, b regression) int { return cmp.Compare(a.score(), b.score()) })
	l.read(&best, s)
	return l
}

// read takes a line's figures from its regression.
func (l *line) read(r *regression, s series) {
	coefficients, slopeError := r.coefficients()
	sizes := coefficients[len(coefficients)-len(r.changes):]
	l.level, l.perDay, l.slopeError = coefficients[0], coefficients[1], slopeError
	copy(l.cycle[1:], coefficients[2:len(coefficients)-len(sizes)])
	var steps series
	odd, support := make([]float64, len(s)), make([]int, len(l.cycle))
	for _, p := range s {
		support[l.phaseAt(p.At)]++
	}
	for i, c := range r.changes {
		switch c.typ {
		case bend:
			l.since = max(l.since, s[c.at].At)
		case step:
			steps = append(steps, Point{s[c.at].At, rounded(sizes[i])})
		case outlier:
			odd[c.at] = sizes[i]
			support[l.phaseAt(s[c.at].At)]--
		}
	}
	last := len(s) - 1
	l.level += (float64(s[last].Bytes) - odd[last] - l.level) * r.carry[last] // the noise that lasts
	l.level += arith.Median([]float64{0, odd[last-1], odd[last]})             // two nights that agree are no longer odd
	l.lastOdd = odd[last] != 0 && odd[last-1] == 0
	l.perDay += steps.burstGrowth(l.at)
	l.smoothCycle(support)
}

// smoothCycle holds a phase that rests on one point between its neighbours, since that point may be odd.
func (l *line) smoothCycle(support []int) {
	fitted, n := slices.Clone(l.cycle), len(l.cycle)
	for phase, points := range support {
		if points <= 1 {
			l.cycle[phase] = arith.Median([]float64{fitted[(phase+n-1)%n], fitted[phase], fitted[(phase+1)%n]})
		}
	}
	now := l.cycle[0]
	l.level += now
	for phase := range l.cycle {
		l.cycle[phase] -= now
	}
}

// burstGrowth returns the bytes a day that steps add, if the last few all went up. One is an event, but several are growth.
func (s series) burstGrowth(now summary.Time) float64 {
	const fewest = 3
	slices.SortFunc(s, func(a, b Point) int { return cmp.Compare(b.At, a.At) })
	var sizes []float64
	for _, p := range s {
		if p.Bytes <= 0 {
			break
		}
		sizes = append(sizes, float64(p.Bytes))
	}
	if len(sizes) < fewest {
		return 0
	}
	first, n := s[len(sizes)-1].At, float64(len(sizes))
	return arith.Median(sizes) * min((n-1)/days(first, s[0].At), n/days(first, now))
}

func (l *line) phaseAt(at summary.Time) int {
	n := len(l.cycle)
	return (int(math.Round(float64(at-l.at)/float64(l.phase)))%n + n) % n
}

func (l *line) bytesAt(at summary.Time) float64 {
	return l.level + l.perDay*days(l.at, at) + l.cycle[l.phaseAt(at)]
}

// peak is the level at the top of the cycle.
func (l *line) peak() float64 { return l.level + slices.Max(l.cycle) }

// daysTo returns when the line reaches a limit at a given pace, which is infinite if it never does.
func (l *line) daysTo(limit, perDay float64) float64 {
	if perDay <= 0 && l.peak() < limit {
		return math.Inf(1)
	}
	soonest, length := math.Inf(1), days(0, l.phase)
	period := length * float64(len(l.cycle))
	for phase, extra := range l.cycle {
		reached := 0.0
		if room := limit - l.level - extra; room > 0 {
			reached = room / max(perDay, math.SmallestNonzeroFloat32)
		}
		// The phase's next turn that has not ended by then.
		start := (float64(phase) - 0.5) * length
		start += period * math.Ceil((reached-start-length)/period)
		soonest = min(soonest, max(reached, start))
	}
	return soonest
}

func rounded(bytes float64) int64 {
	return arith.Round(min(max(bytes, -growth.Unbounded), growth.Unbounded))
}
