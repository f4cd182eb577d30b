package analyze

import (
	"math"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/heavy"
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

	// The batch at hand.
	text     []byte                // its shapes, end to end
	shaped   [batchKeys]heavy.Item // where each key's shape lies in text
	rows     [batchKeys]*FamilyStats
	expiring [batchKeys]uint16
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
	keys := b.keys
	shapes, rows := c.shaped[:len(keys)], c.rows[:len(keys)]
	text := c.shapes.Namer().AppendShapes(c.text[:0], b.names, b.bounds[:len(keys)+1], shapes)
	counted := 0
	for i := 0; ; i++ {
		if i += c.shapes.FindAll(text, shapes[i:], rows[i:]); i == len(keys) {
			break
		}
		// A new row may move the others, so the keys that have found theirs are counted first.
		c.count(keys[counted:i], shapes[counted:], rows[counted:])
		counted = i
		s := &shapes[i]
		var shape []byte
		rows[i], shape, s.Hash = c.shapes.AddNew(text[s.Start:s.End], s.Hash, keys[i].Memory)
		s.Start = uint32(len(text))
		text = append(text, shape...)
		s.End = uint32(len(text))
	}
	c.count(keys[counted:], shapes[counted:], rows[counted:])
	c.deadlines.flush(text)
	c.text = text
}

func (c *familyCollector) count(keys []Key, shapes []heavy.Item, rows []*FamilyStats) {
	expiring, withTTL := &c.expiring, 0
	rows = rows[:len(keys)]
	for i := range keys {
		k, stats := &keys[i], rows[i]
		stats.count(k)
		expiring[uint(withTTL)%batchKeys] = uint16(i)
		withTTL += oneIf(k.HasExpiry)
	}
	for i := range keys {
		k, stats := &keys[i], rows[i]
		if !stats.largest.stops(k.Memory, leadOf(k.Name)) {
			stats.offerLargest(k.Memory, head(k.Name, longestExample+1))
		}
		if k.Memory > c.quietMemory || k.Elements > c.quietElements || k.Hits >= hotHits || k.Idle >= coldSeconds || k.Extra != nil {
			c.flagFaults(stats, k)
		}
	}
	for _, i := range expiring[:withTTL] {
		k := &keys[i]
		if k.ExpiresMs <= c.nowMs {
			rows[i].flagKey(RuleExpired, k, k.Memory)
			continue
		}
		if k.ExpiresMs > c.farMs {
			rows[i].flagKey(RuleFarExpiry, k, k.ExpiresMs/1000-int64(c.now))
		}
		c.deadlines.note(k, &shapes[i])
	}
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
	if waiting := k.Extra.Backlog.Pending + max(k.Extra.Backlog.Lag, 0); waiting >= backlogEntries {
		stats.flagKey(RuleStreamBacklog, k, waiting)
	}
	if near := k.Extra.Near; near.Saving > 0 {
		sum := stats.flagKey(near.Setting.String(), k, near.Saving)
		sum.Needs = max(sum.Needs, near.Needs)
	}
}

func (c *familyCollector) finish(s *Summary) {
	s.Oversize = c.oversize
	s.Shapes, c.shapes = c.shapes.Snapshot(), nil
	clear(c.rows[:])
	s.Deadlines = c.deadlines.byFamily(pattern.Align(s.Shapes)[0].Of)
}
