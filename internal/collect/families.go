package collect

import (
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
)

// FamilyCollector keeps all that needs a key's shape.
type FamilyCollector struct {
	settings  *summary.Settings
	Now       summary.Time
	shapes    *pattern.Table[summary.FamilyStats, *summary.FamilyStats]
	namers    [scan.MostWorkers]*pattern.Namer
	deadlines deadlineCounter
	oversize  summary.Oversize
	tester    *finding.Tester
}

func NewFamilyCollector(settings *summary.Settings, now summary.Time) *FamilyCollector {
	return &FamilyCollector{
		settings: settings, Now: now, deadlines: newDeadlineCounter(),
		shapes: pattern.NewTable[summary.FamilyStats](settings.PatternOptions()),
		tester: finding.NewTester(settings, now),
	}
}

// shapeEarly comes just ahead of add, and needs no turn. Where few names fit a
// stencil it takes over the longest part of add, so that workers can share it.
func (c *FamilyCollector) shapeEarly(b *scan.Batch) {
	if b.Shaped = 2*len(b.Unknown) > b.Count; b.Shaped { // unknown is still that of the worker's last batch
		c.shape(b, b.Pick(scan.EveryKey))
	}
}

func (c *FamilyCollector) shape(b *scan.Batch, positions []uint16) {
	if c.namers[b.Worker] == nil {
		c.namers[b.Worker] = pattern.NewNamer(c.settings.PatternOptions())
	}
	namer, text, shapes := c.namers[b.Worker], b.Room.Text[:0], b.Room.Spare[:len(positions)]
	for i, at := range positions {
		shapes[i].Start = uint32(len(text))
		text = namer.AppendShape(text, b.Name(at))
		shapes[i].End = uint32(len(text))
	}
	heavy.HashAll(text, shapes)
	b.Room.Text = text
}

func (c *FamilyCollector) Add(b *scan.Batch) {
	stencils, room := b.Stencils[:b.Count], &b.Room
	places := c.shapes.Recognize(stencils, &b.Literal, b.Names, b.Bounds[:b.Count+1])
	known := uint(0)
	for i, stencil := range stencils {
		room.Placed[known%scan.BatchKeys], room.Unknown[(uint(i)-known)%scan.BatchKeys] = scan.Placed{Key: uint16(i), Place: stencil}, uint16(i)
		known += uint(arith.OneIf(stencil != 0))
	}
	b.Unknown = room.Unknown[:uint(b.Count)-known]
	c.count(b, room.Placed[:known], places)
	if b.Shaped {
		for i, at := range b.Unknown {
			room.Spare[i] = room.Spare[at]
		}
	} else {
		c.shape(b, b.Unknown)
	}
	for done := 0; done < len(b.Unknown); done += len(room.Places) {
		c.addUnknown(b, lists.Head(b.Unknown[done:], len(room.Places)), room.Spare[done:])
	}
}

func (c *FamilyCollector) addUnknown(b *scan.Batch, positions []uint16, shapes []heavy.Item) {
	list, places, text, counted := b.Room.Placed[:len(positions)], b.Room.Places[:], b.Room.Text, 0
	for i, at := range positions {
		list[i], places[i].Shape, places[i].Hash = scan.Placed{Key: at, Place: uint16(i)}, text[shapes[i].Start:shapes[i].End], shapes[i].Hash
		if c.shapes.Find(&places[i], b.Name(at)); places[i].Stats == nil {
			// A new row may move the others, so the keys that have found theirs are counted first.
			c.count(b, list[counted:i], places)
			counted, text = i, c.shapes.AddNew(&places[i], text, b.Rows[at].Memory)
		}
	}
	c.count(b, list[counted:], places)
	b.Room.Text = text
}

// count adds keys to their families, and overwrites the list of them.
func (c *FamilyCollector) count(b *scan.Batch, list []scan.Placed, places []scan.FamilyPlace) {
	for _, p := range list {
		if k := b.Key(p.Key); c.tester.MayFlag(k) {
			c.tester.Test(k, places[p.Place].Stats)
			c.oversize.AddKey(k, c.settings)
		}
	}
	expiring := 0
	for done := 0; done < len(list); done++ {
		if done, expiring = countPlain(b, list, places, done, expiring); done < len(list) {
			places[list[done].Place].Stats.OfferLargest(b.Rows[list[done].Key].Memory, lists.Head(b.Name(list[done].Key), summary.LongestExample+1))
		}
	}
	c.addDeadlines(b, list[:expiring], places)
}

// countPlain counts the keys from position i of list, and stops after one that
// may be the largest of its family, with its position. It gathers those that
// expire at the start of list, since that is too random to branch on.
func countPlain(b *scan.Batch, list []scan.Placed, places []scan.FamilyPlace, i, expiring int) (int, int) {
	kinds := b.Kinds
	for ; i < len(list); i++ {
		p := list[i]
		r, stats := &b.Rows[p.Key%scan.BatchKeys], places[p.Place].Stats
		k := &kinds[r.Kind%scan.BatchKeys].Key
		stats.AddKey(k)
		list[expiring] = p
		if expiring += arith.OneIf(k.HasExpiry); !stats.Largest.Stops(r.Memory, r.Lead) {
			break
		}
	}
	return i, expiring
}

func (c *FamilyCollector) addDeadlines(b *scan.Batch, list []scan.Placed, places []scan.FamilyPlace) {
	items, due := &b.Room.Items, uint(0)
	for _, p := range list {
		r, place := &b.Rows[p.Key%scan.BatchKeys], &places[p.Place]
		if c.Now != 0 && r.ExpiresMs <= 1000*int64(c.Now) {
			continue
		}
		setDeadline(&items[due%scan.BatchKeys], r.ExpiresMs/1000, r.Memory, place.Hash, p.Place)
		due++
	}
	c.deadlines.count(items[:due], places)
}

func (c *FamilyCollector) Finish(s *summary.Summary) {
	s.Oversize, s.Tested = c.oversize, c.tester.Rules()
	s.Shapes, c.shapes = c.shapes.Snapshot(), nil
	s.Deadlines = c.deadlines.byFamily(pattern.Align(s.Shapes)[0].Of)
}
