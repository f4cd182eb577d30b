package analyze

import (
	"math"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/parser"
)

// What it takes for a single key to count towards a finding.
const (
	bigStringBytes  = 10 << 10
	hotHits         = 10_000
	costlyHits      = 100     // a big key with this many hits is hot if its size times its hits
	costlyTraffic   = 1 << 30 // reaches this
	coldSeconds     = 30 * day
	farSeconds      = 10 * year
	backlogEntries  = 1000
	bigElementBytes = 100 << 10
)

// familyCollector keeps all that needs a key's shape.
type familyCollector struct {
	settings  *Settings
	now       Time
	shapes    *pattern.Table[FamilyStats, *FamilyStats]
	deadlines deadlineCounter
	oversize  Oversize

	// A key under all of these has no fault that its size or deadline could show.
	quietMemory, quietElements int64
	nowMs, farMs               int64
}

func newFamilyCollector(settings *Settings, now Time) *familyCollector {
	c := &familyCollector{
		settings: settings, now: now, deadlines: newDeadlineCounter(),
		shapes:      pattern.NewTable[FamilyStats](settings.PatternOptions()),
		quietMemory: bigStringBytes, quietElements: math.MaxInt64, nowMs: math.MinInt64, farMs: math.MaxInt64,
	}
	if settings.MaxKeyMemory > 0 {
		c.quietMemory = min(c.quietMemory, settings.MaxKeyMemory)
	}
	if settings.MaxElements > 0 {
		c.quietElements = settings.MaxElements
	}
	if now != 0 {
		c.nowMs, c.farMs = 1000*int64(now), 1000*(int64(now)+farSeconds)
	}
	return c
}

func (c *familyCollector) add(b *batch) {
	for i := range b.keys {
		k := &b.keys[i]
		stats, shape, hash := c.shapes.Add(k.Name, k.Memory)
		stats.count(k)
		if k.Memory > c.quietMemory || k.Elements > c.quietElements || k.Hits >= hotHits || k.Idle >= coldSeconds || k.Extra != nil {
			c.flagFaults(stats, k)
		}
		if oneIf(k.HasExpiry)&(oneIf(k.ExpiresMs <= c.nowMs)|oneIf(k.ExpiresMs > c.farMs)) != 0 {
			if k.ExpiresMs <= c.nowMs {
				stats.flagKey(RuleExpired, k, k.Memory)
				continue
			}
			stats.flagKey(RuleFarExpiry, k, k.ExpiresMs/1000-int64(c.now))
		}
		c.deadlines.note(k, shape, hash)
	}
	c.deadlines.flush()
}

func (c *familyCollector) flagFaults(stats *FamilyStats, k *Key) {
	switch {
	case c.settings.IsBig(k):
		c.oversize.count(k, c.settings)
		stats.flagKey(RuleBigKey, k, k.Memory)
		if k.Largest >= bigElementBytes && 2*k.Largest > k.Memory {
			stats.flagKey(RuleBigElement, k, k.Largest)
		}
		if k.Hits >= hotHits || k.Hits >= costlyHits && byTraffic(k) >= costlyTraffic {
			stats.flagKey(RuleBigAndHot, k, byTraffic(k))
		}
	case k.Type == parser.TypeString && k.Elements > bigStringBytes:
		stats.flagKey(RuleBigString, k, k.Memory)
	}
	if k.Hits >= hotHits {
		stats.flagKey(RuleHotKey, k, int64(k.Hits))
	}
	if k.Idle >= coldSeconds {
		stats.flagKey(RuleCold, k, k.Memory)
	}
	if k.Extra == nil {
		return
	}
	if waiting := k.Extra.Backlog.Pending + k.Extra.Backlog.Lag; waiting >= backlogEntries {
		stats.flagKey(RuleStreamBacklog, k, waiting)
	}
	if near := k.Extra.Near; near.Saving > 0 {
		sum := stats.flagKey(near.Setting.String(), k, near.Saving)
		sum.Needs = max(sum.Needs, near.Needs)
	}
}

func (c *familyCollector) finish(s *Summary) {
	s.Oversize = c.oversize
	s.Shapes = c.shapes.Snapshot()
	s.Deadlines = c.deadlines.byFamily(c.shapes.Families().Of)
}
