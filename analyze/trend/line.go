package trend

import (
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
)

// A series is a number of bytes over time, oldest first.
type series []point

type point struct {
	at    summary.Time
	bytes int64
}

func (p point) daysUntil(later point) float64 { return float64(later.at-p.at) / units.Day }

// slopes returns the bytes per day between pairs of points. A long series uses
// only some of the distances between them, which keeps the time linear.
func (s series) slopes() (slopes []float64) {
	const mostDistances = 64
	for distance := 1; distance < len(s); distance += 1 + len(s)/mostDistances {
		for i, later := range s[distance:] {
			if days := s[i].daysUntil(later); days > 0 {
				slopes = append(slopes, float64(later.bytes-s[i].bytes)/days)
			}
		}
	}
	return slopes
}

// perDay is the Theil-Sen slope: the median of the slopes between pairs.
func (s series) perDay() float64 { return median(s.slopes()) }

// level estimates the bytes at the last point from the last few, each carried
// forward along the slope, so that an odd last night does not set it.
func (s series) level(perDay float64) float64 {
	var carried []float64
	for _, p := range s.last(steadyNights) {
		carried = append(carried, float64(p.bytes)+float64(perDay*p.daysUntil(s[len(s)-1])))
	}
	return median(carried)
}

// steadyNights is the fewest points among which a median outvotes an odd one.
const steadyNights = 5

// steady reports whether the slope can be trusted: there are enough points to
// outvote an odd one, or none of them is odd.
func (s series) steady() bool {
	if len(s) >= steadyNights {
		return true
	}
	slopes := s.slopes()
	typical := median(slopes)
	return !slices.ContainsFunc(slopes, func(slope float64) bool { return math.Abs(slope-typical) > math.Abs(typical)/2 })
}

func (s series) last(n int) series { return s[max(len(s)-n, 0):] }

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func rounded(bytes float64) int64 {
	return int64(math.Round(min(max(bytes, -diff.Unbounded), diff.Unbounded)))
}
