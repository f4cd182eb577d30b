package traffic

import (
	"cmp"
	"slices"
)

const (
	ticksPerSecond = 10
	microsPerTick  = 1e6 / ticksPerSecond
)

// A peakMeter finds the most hits in any one second, sliding by a tenth.
type peakMeter struct {
	tick         int64
	recent       [ticksPerSecond]uint32
	inWindow, at uint32
	peak         uint32
}

// hit ignores tick 0, which is that of a log without timestamps.
func (m *peakMeter) hit(tick int64) {
	if tick == 0 {
		return
	}
	if gap := tick - m.tick; gap >= ticksPerSecond || gap <= -ticksPerSecond {
		*m = peakMeter{tick: tick, peak: m.peak}
	}
	for ; m.tick < tick; m.tick++ {
		m.at = (m.at + 1) % ticksPerSecond
		m.inWindow -= m.recent[m.at]
		m.recent[m.at] = 0
	}
	m.recent[m.at]++
	m.inWindow++
	m.peak = max(m.peak, m.inWindow)
}

// A clock measures the time that a run of captures covers. The gaps between
// captures do not count, and a time that several cover, as with the shards of
// a cluster, counts once.
type clock struct {
	spans    []span
	open     bool  // the last span is still growing
	retired  int64 // microseconds of the spans no longer held
	captures int64
	whole    span
}

type span struct{ from, to int64 } // Unix microseconds

const maxSpans = 1 << 14

// interrupt ends a capture.
func (c *clock) interrupt() { c.open = false }

func (c *clock) advance(micros int64) {
	if c.captures == 0 {
		c.whole = span{micros, micros}
	}
	c.whole = span{min(c.whole.from, micros), max(c.whole.to, micros)}
	if c.open {
		// Time that runs back by over a second is another capture, saved without its OK.
		if last := &c.spans[len(c.spans)-1]; micros >= last.to-1e6 {
			*last = span{min(last.from, micros), max(last.to, micros)}
			return
		}
	}
	if len(c.spans) == maxSpans {
		if c.spans = union(c.spans); len(c.spans) > maxSpans/2 {
			c.retired, c.spans = c.covered(), c.spans[:0]
		}
	}
	c.spans, c.open = append(c.spans, span{micros, micros}), true
	c.captures++
}

// covered returns the time in microseconds.
func (c *clock) covered() int64 {
	total := c.retired
	for _, s := range union(slices.Clone(c.spans)) {
		total += s.to - s.from
	}
	return total
}

func union(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.from <= merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
