package nightly

import (
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	// A gauge knows its weekly cycle once it has seen a weekday twice.
	matureNights = 8
	// Keys that appear later must last so many nights before they can be lost. Until then they may be an import.
	settlingNights = 3
)

// A gauge follows one figure from night to night, leaving out the nights of a loss.
type gauge struct {
	Week []int64 // the last seven days
	// Usual is the most that the figure has held for a whole week. It does not follow a decline, so a slow loss adds up.
	Usual  int64
	Held   summary.Time // when it was last at Usual or above
	Nights int
	// Rise and Fall are the mean shares by which it moves in a night. Growth has only one, and so has a loss; churn has both.
	Rise, Fall float32
}

func (g *gauge) last() int64 {
	if len(g.Week) == 0 {
		return 0
	}
	return g.Week[len(g.Week)-1]
}

func (g *gauge) churn() float64 { return float64(min(g.Rise, g.Fall)) }

// steady reports whether the figure has moved by less than some share a night, for so many nights.
func (g *gauge) steady(nights int, share float32) bool {
	return g.Nights >= nights && g.Rise+g.Fall < share
}

func (g *gauge) record(value int64, at summary.Time, sameDay bool, settling int) {
	const meanOver, noticeable = 28, 0.005
	last := g.last()
	if sameDay && g.Nights > 0 {
		g.Week[len(g.Week)-1] = min(last, value)
	} else {
		if g.Nights > 0 {
			change, weight := float32(value-last)/float32(max(value, last, 1)), 1/float32(min(g.Nights, meanOver))
			g.Rise += weight * (max(change, 0) - g.Rise)
			g.Fall += weight * (max(-change, 0) - g.Fall)
		}
		g.Week = append(slices.Delete(g.Week, 0, max(len(g.Week)-6, 0)), value)
		if g.Nights++; g.Nights == matureNights && g.churn() > noticeable {
			g.Usual = 0 // it came from the first night, which may have been the week's peak
		}
		if g.Nights >= settling {
			g.Usual = max(g.Usual, slices.Min(g.Week)+g.steadyGain())
		}
	}
	if value >= g.Usual {
		g.Held = at
	}
}

// steadyGain is what a figure that only ever grows has gained this week at its slowest pace.
// Without it, a week of growth would make up for a loss.
func (g *gauge) steadyGain() int64 {
	const hardly = 0.001
	if g.Nights <= matureNights || g.Fall > hardly {
		return 0
	}
	slowest := g.last() - g.Week[0]
	for i, value := range g.Week[1:] {
		slowest = min(slowest, value-g.Week[i])
	}
	return max(slowest, 0) * int64(len(g.Week)-1)
}

// restart takes a lower value as usual, and keeps what is known of the churn.
func (g *gauge) restart(value int64, at summary.Time) {
	g.record(value, at, false, 0)
	g.Week, g.Usual, g.Held = []int64{value}, value, at
}

// lower takes some amount off all that the gauge has seen.
func (g *gauge) lower(by int64) {
	g.Usual = max(g.Usual-by, 0)
	for i := range g.Week {
		g.Week[i] = max(g.Week[i]-by, 0)
	}
}

// floor returns the least value that is no loss, if a steady figure may fall by some share.
func (g *gauge) floor(share float64) int64 {
	const firstWeekShare, perChurn = 0.25, 10
	if g.Nights < matureNights {
		share = max(share, firstWeekShare)
	}
	return int64(math.Ceil(float64(g.Usual) * (1 - share - perChurn*g.churn())))
}

// counts are the figures of some keys on one night.
type counts struct {
	Keys, Memory           int64
	Lasting, LastingMemory int64              // of those without a TTL
	TimeLeft               aggregate.TimeLeft // of the others
	Lists, Streams         int64              // keys
	Shapes                 int64
}

// Weight, Count and Merge implement [pattern.Stats].
func (c *counts) Weight() int64 { return c.Memory }
func (c *counts) Count() int64  { return c.Keys }
func (c *counts) Merge(other *counts) {
	c.Keys, c.Memory, c.Shapes = c.Keys+other.Keys, c.Memory+other.Memory, c.Shapes+other.Shapes
	c.Lasting, c.LastingMemory = c.Lasting+other.Lasting, c.LastingMemory+other.LastingMemory
	c.Lists, c.Streams = c.Lists+other.Lists, c.Streams+other.Streams
	c.TimeLeft = append(c.TimeLeft, make(aggregate.TimeLeft, max(len(other.TimeLeft)-len(c.TimeLeft), 0))...)
	for i, keys := range other.TimeLeft {
		c.TimeLeft[i] += keys
	}
}

// A level is what is usual for one subject.
type level struct {
	Of   subject
	At   summary.Time // of the day's first snapshot
	Last counts       // of the last snapshot, even if that had a loss
	Late bool         // it was not there on the first night

	Keys    gauge // whose Usual falls by the keys that are due to expire
	Lasting gauge // keys without a TTL
	Memory  gauge // of those; or of all keys, for the whole backup
	// GivenTTL is how many keys seem to have got a TTL. They are not lost while they are there.
	GivenTTL int64
	InTotal  int64 // the keys that it added to the level of the whole backup

	// Within is the id of another subject's open loss that accounts for a fall in this one.
	Within string
	Queue  bool // it is sure to hold work in hand, which is deleted when done
	// Dip is a loss of under half that mended. The same fall a week later is a weekly cycle.
	Dip *dip
}

type dip struct {
	At   summary.Time
	Keys int64
}

// settling returns the nights that it takes before a figure is usual.
func (l *level) settling() int {
	if l.Late {
		return settlingNights
	}
	return 1
}

// advance moves the level on to a snapshot, and reports whether that is one more of the same day.
func (l *level) advance(at summary.Time) (sameDay bool) {
	if sameDay = at-l.At < 20*units.Hour; !sameDay {
		l.At = at
	}
	return sameDay
}

func (l *level) record(c *counts, at summary.Time) {
	sameDay := l.advance(at)
	l.Keys.record(c.Keys, at, sameDay, l.settling())
	l.Lasting.record(c.Lasting, at, sameDay, l.settling())
	l.Memory.record(c.LastingMemory, at, sameDay, l.settling())
}

func (l *level) restart(c *counts, at summary.Time) {
	l.At, l.Dip, l.GivenTTL, l.Within = at, nil, 0, ""
	l.Keys.restart(c.Keys, at)
	l.Lasting.restart(c.Lasting, at)
	l.Memory.restart(c.LastingMemory, at)
}

// noteTTLs updates GivenTTL. If keys without a TTL fall while those with one rise past the week's peak,
// it takes them for the same keys.
func (l *level) noteTTLs(before, now *counts) {
	most := before.Keys - before.Lasting
	for i, keys := range l.Keys.Week {
		most = max(most, keys-l.Lasting.Week[i])
	}
	l.GivenTTL += max(min(before.Lasting-now.Lasting, now.Keys-now.Lasting-most), 0)
	l.GivenTTL = max(min(l.GivenTTL, max(l.Lasting.Usual, before.Lasting)-now.Lasting, now.Keys-now.Lasting), 0)
}

// dipsWeekly reports whether a fall repeats one that mended a week ago.
func (l *level) dipsWeekly(keys int64, at summary.Time) bool {
	if l.Dip == nil {
		return false
	}
	offset := at - l.Dip.At - week
	return max(offset, -offset) < 36*units.Hour && 10*keys >= 9*l.Dip.Keys
}
