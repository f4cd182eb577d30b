package nightly

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	// A gauge knows its weekly cycle once it has seen a weekday twice.
	matureNights = 8
	// A family that appears later must last so many nights before it can be lost. Until then it may be an import.
	settlingNights = 3
)

// A gauge follows one figure from night to night, leaving out the nights of a loss.
type gauge struct {
	Week []int64 `json:",omitempty"` // the last seven days
	// Usual is the most that the figure has held for a whole week. It does not follow a decline, so a slow loss adds up.
	Usual  int64        `json:",omitempty"`
	Held   summary.Time `json:",omitempty"` // when it was last at Usual or above
	Nights int          `json:",omitempty"`
	// Rise and Fall are the mean shares by which it moves in a night. Growth has only one, and so has a loss; churn has both.
	Rise, Fall float32 `json:",omitempty"`
}

func (g *gauge) last() int64 {
	if len(g.Week) == 0 {
		return 0
	}
	return g.Week[len(g.Week)-1]
}

func (g *gauge) churn() float64 { return float64(min(g.Rise, g.Fall)) }

func (g *gauge) record(value int64, at summary.Time, sameDay bool, settling int) {
	const meanOver, noticeable = 28, 0.005
	if value >= g.Usual {
		g.Held = at
	}
	last := g.last()
	if sameDay && g.Nights > 0 {
		g.Week = append(slices.Clone(g.Week[:len(g.Week)-1]), min(last, value))
		return
	}
	if g.Nights > 0 {
		change, weight := float32(value-last)/float32(max(value, last, 1)), 1/float32(min(g.Nights, meanOver))
		g.Rise += weight * (max(change, 0) - g.Rise)
		g.Fall += weight * (max(-change, 0) - g.Fall)
	}
	g.Week = append(slices.Clone(g.Week[max(len(g.Week)-6, 0):]), value)
	if g.Nights++; g.Nights == matureNights && g.churn() > noticeable {
		g.Usual = 0 // it came from the first night, which may have been the week's peak
	}
	if g.Nights >= settling {
		g.Usual = max(g.Usual, slices.Min(g.Week))
	}
}

// restart takes a lower value as usual, and keeps what is known of the churn.
func (g *gauge) restart(value int64, at summary.Time) {
	g.record(value, at, false, 0)
	g.Week, g.Usual, g.Held = []int64{value}, value, at
}

// lower takes some amount off all that the gauge has seen.
func (g *gauge) lower(by int64) {
	g.Week, g.Usual = slices.Clone(g.Week), max(g.Usual-by, 0)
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
	return int64(float64(g.Usual) * (1 - share - perChurn*g.churn()))
}

// A level is what is usual for one family, or for the whole backup.
type level struct {
	At summary.Time // of the day's first snapshot

	Keys          gauge // whose Usual falls by the keys that are due to expire
	Lasting       gauge // keys without a TTL
	Memory        gauge // of those; or of all keys, for the whole backup
	LastNightKeys int64
	TimeLeft      aggregate.TimeLeft `json:",omitempty"` // of last night's keys
	InTotal       int64              // the keys that it added to the level of the whole backup

	Queue bool `json:",omitempty"` // it is sure to hold work in hand, which is deleted when done
	// Dip is a loss of under half that mended. The same fall a week later is a weekly cycle.
	Dip *dip `json:",omitempty"`
}

type dip struct {
	At   summary.Time
	Keys int64
}

// figures are what a level's gauges follow.
type figures struct{ keys, lasting, memory int64 }

// advance moves the level on to a snapshot, and reports whether that is one more of the same day.
func (l *level) advance(at summary.Time) (sameDay bool) {
	if sameDay = at-l.At < 20*units.Hour; !sameDay {
		l.At = at
	}
	return sameDay
}

func (l *level) record(f figures, at summary.Time, settling int) {
	sameDay := l.advance(at)
	l.Keys.record(f.keys, at, sameDay, settling)
	l.Lasting.record(f.lasting, at, sameDay, settling)
	l.Memory.record(f.memory, at, sameDay, settling)
}

func (l *level) restart(f figures, at summary.Time) {
	l.At, l.Dip = at, nil
	l.Keys.restart(f.keys, at)
	l.Lasting.restart(f.lasting, at)
	l.Memory.restart(f.memory, at)
}

// expire lowers the usual number of keys by those of last night that may have been due since.
func (l *level) expire(lasting, elapsed int64) {
	l.Keys.Usual = max(l.Keys.Usual-(l.LastNightKeys-lasting-l.TimeLeft.Outlasting(elapsed)), 0)
}

// steady reports whether the number of keys has hardly moved for a week.
func (l *level) steady() bool { return l.Keys.Nights >= matureNights && l.Keys.Rise+l.Keys.Fall < 0.03 }

// dipsWeekly reports whether a fall repeats one that mended a week ago.
func (l *level) dipsWeekly(keys int64, at summary.Time) bool {
	if l.Dip == nil {
		return false
	}
	offset := at - l.Dip.At - week
	return max(offset, -offset) < 36*units.Hour && 10*keys >= 9*l.Dip.Keys
}
