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

type familyPlace = pattern.Place[FamilyStats]

// A placed is the position of a key in its batch, and that of its place in some list.
type placed struct{ key, place uint16 }

// familyCollector keeps all that needs a key's shape.
type familyCollector struct {
	settings  *Settings
	now       Time
	shapes    *pattern.Table[FamilyStats, *FamilyStats]
	namers    [mostWorkers]*pattern.Namer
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

// shapeEarly comes just ahead of add, and needs no turn. Where few names fit a
// stencil it takes over the longest part of add, so that workers can share it.
func (c *familyCollector) shapeEarly(b *batch) {
	if b.shaped = 2*len(b.unknown) > b.count; b.shaped { // unknown is still that of the worker's last batch
		c.shape(b, b.pick(everyKey))
	}
}

func (c *familyCollector) shape(b *batch, positions []uint16) {
	if c.namers[b.worker] == nil {
		c.namers[b.worker] = pattern.NewNamer(c.settings.PatternOptions())
	}
	namer, text, shapes := c.namers[b.worker], b.room.text[:0], b.room.spare[:len(positions)]
	for i, at := range positions {
		shapes[i].Start = uint32(len(text))
		text = namer.AppendShape(text, b.name(at))
		shapes[i].End = uint32(len(text))
	}
	heavy.HashAll(text, shapes)
	b.room.text = text
}

func (c *familyCollector) add(b *batch) {
	stencils, room := b.stencils[:b.count], &b.room
	places := c.shapes.Recognize(stencils, &b.literal, b.names, b.bounds[:b.count+1])
	known := uint(0)
	for i, stencil := range stencils {
		room.placed[known%batchKeys], room.unknown[(uint(i)-known)%batchKeys] = placed{uint16(i), stencil}, uint16(i)
		known += uint(oneIf(stencil != 0))
	}
	b.unknown = room.unknown[:uint(b.count)-known]
	mayHaveFaults := b.mark(c.mayHaveFaults) || b.hasUse
	c.count(b, room.placed[:known], places, mayHaveFaults)
	if b.shaped {
		for i, at := range b.unknown {
			room.spare[i] = room.spare[at]
		}
	} else {
		c.shape(b, b.unknown)
	}
	for done := 0; done < len(b.unknown); done += len(room.places) {
		c.addUnknown(b, head(b.unknown[done:], len(room.places)), room.spare[done:], mayHaveFaults)
	}
}

func (c *familyCollector) mayHaveFaults(k *Key) bool {
	return k.Memory > c.quietMemory || k.Elements > c.quietElements || k.Extra != nil
}

func (c *familyCollector) addUnknown(b *batch, positions []uint16, shapes []heavy.Item, mayHaveFaults bool) {
	list, places, text, counted := b.room.placed[:len(positions)], b.room.places[:], b.room.text, 0
	for i, at := range positions {
		list[i], places[i].Shape, places[i].Hash = placed{at, uint16(i)}, text[shapes[i].Start:shapes[i].End], shapes[i].Hash
		if c.shapes.Find(&places[i], b.name(at)); places[i].Stats == nil {
			// A new row may move the others, so the keys that have found theirs are counted first.
			c.count(b, list[counted:i], places, mayHaveFaults)
			counted, text = i, c.shapes.AddNew(&places[i], text, b.rows[at].memory)
		}
	}
	c.count(b, list[counted:], places, mayHaveFaults)
	b.room.text = text
}

// count adds keys to their families, and overwrites the list of them.
func (c *familyCollector) count(b *batch, list []placed, places []familyPlace, mayHaveFaults bool) {
	if mayHaveFaults {
		for _, p := range list {
			if r := &b.rows[p.key%batchKeys]; b.marked[r.kind%batchKeys] || r.idle >= coldSeconds || b.hitsOf(r) >= hotHits {
				c.flagFaults(places[p.place].Stats, b.key(p.key))
			}
		}
	}
	expiring := 0
	for done := 0; done < len(list); done++ {
		if done, expiring = countPlain(b, list, places, done, expiring); done < len(list) {
			places[list[done].place].Stats.offerLargest(b.rows[list[done].key].memory, head(b.name(list[done].key), longestExample+1))
		}
	}
	c.addDeadlines(b, list[:expiring], places)
}

// countPlain counts the keys from position i of list, and stops after one that
// may be the largest of its family, with its position. It gathers those that
// expire at the start of list, since that is too random to branch on.
func countPlain(b *batch, list []placed, places []familyPlace, i, expiring int) (int, int) {
	kinds := b.kinds
	for ; i < len(list); i++ {
		p := list[i]
		r, stats := &b.rows[p.key%batchKeys], places[p.place].Stats
		k := &kinds[r.kind%batchKeys].Key
		stats.count(k)
		list[expiring] = p
		if expiring += oneIf(k.HasExpiry); !stats.largest.stops(r.memory, r.lead) {
			break
		}
	}
	return i, expiring
}

func (c *familyCollector) addDeadlines(b *batch, list []placed, places []familyPlace) {
	items, due := &b.room.items, uint(0)
	for _, p := range list {
		r, place := &b.rows[p.key%batchKeys], &places[p.place]
		if r.expiresMs <= c.nowMs {
			flagRow(place.Stats.sumsOf(RuleExpired), b, p.key, r.memory)
			continue
		}
		second := r.expiresMs / 1000
		if r.expiresMs > c.farMs {
			flagRow(place.Stats.sumsOf(RuleFarExpiry), b, p.key, second-int64(c.now))
		}
		setDeadline(&items[due%batchKeys], second, r.memory, place.Hash, p.place)
		due++
	}
	c.deadlines.count(items[:due], places)
}

// flagRow is [FamilyStats.flagKey] for a fault that many keys may have.
func flagRow(sum *Flagged, b *batch, i uint16, stake int64) {
	if sum.count(Tally{1, b.rows[i%batchKeys].memory}, stake); stake >= sum.Score {
		sum.offerWorst(stake, b.key(i))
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
	s.Deadlines = c.deadlines.byFamily(pattern.Align(s.Shapes)[0].Of)
}
