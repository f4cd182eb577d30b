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
	text     []byte // its shapes, end to end
	shaped   [batchKeys]shaped
	expiring [batchKeys]uint16
}

// shaped is where a key's shape lies in the batch's text, and the row that counts it.
type shaped struct {
	start, end uint32
	hash       uint64
	stats      *FamilyStats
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
	namer, text, shapes := c.shapes.Namer(), c.text[:0], c.shaped[:len(b.keys)]
	for i := range shapes {
		shapes[i].start = uint32(len(text))
		text = namer.AppendShape(text, b.keys[i].Name)
		shapes[i].end = uint32(len(text))
	}
	counted := 0
	for i := range shapes {
		s := &shapes[i]
		shape := text[s.start:s.end]
		s.hash = heavy.Hash(shape)
		if s.stats = c.shapes.Find(shape, s.hash); s.stats != nil {
			continue
		}
		// A new row may move the others, so the keys that have found theirs are counted first.
		c.count(b.keys[counted:i], shapes[counted:i])
		counted = i
		s.stats, shape, s.hash = c.shapes.AddNew(shape, s.hash, b.keys[i].Memory)
		s.start = uint32(len(text))
		text = append(text, shape...)
		s.end = uint32(len(text))
	}
	c.count(b.keys[counted:], shapes[counted:])
	c.deadlines.flush(text)
	c.text = text
}

func (c *familyCollector) count(keys []Key, shapes []shaped) {
	expiring, withTTL := &c.expiring, 0
	for i := range keys {
		k, stats := &keys[i], shapes[i].stats
		stats.count(k)
		if k.Memory > c.quietMemory || k.Elements > c.quietElements || k.Hits >= hotHits || k.Idle >= coldSeconds || k.Extra != nil {
			c.flagFaults(stats, k)
		}
		expiring[uint(withTTL)%batchKeys] = uint16(i)
		withTTL += oneIf(k.HasExpiry)
	}
	for _, i := range expiring[:withTTL] {
		k, shape := &keys[i], &shapes[i]
		if k.ExpiresMs <= c.nowMs {
			shape.stats.flagKey(RuleExpired, k, k.Memory)
			continue
		}
		if k.ExpiresMs > c.farMs {
			shape.stats.flagKey(RuleFarExpiry, k, k.ExpiresMs/1000-int64(c.now))
		}
		c.deadlines.note(k, shape)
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
