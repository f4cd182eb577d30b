package collect

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/parser"
)

// FamilyCollector keeps all that needs a key's shape: families, deadlines, prefixes and owners.
type FamilyCollector struct {
	settings *summary.Settings
	now      summary.Time

	shapes    shapeTable
	oversize  aggregate.Oversize
	deadlines deadlineCounter
	prefixes  prefixCounter
	owners    *ownerCounter // or nil
}

// A familyPart holds one batch, from Add until it is merged.
type familyPart struct {
	shapeGroups
	keys     []summary.Key
	sums     []shapeGroup
	previous []int32 // for each key, the one before it in its group, or -1

	chosen []string       // the families of the filter
	namer  *pattern.Namer // if there are several

	tester    *rules.Tester
	suspect   []int32 // the keys that the tester may flag
	values    valueSampler
	idle      shapeIdle
	deadlines deadlineCounter
	prefixes  prefixCounter
	owners    *ownerPart // or nil
}

// A shapeGroup is what is known of the keys of a batch that have one shape, besides their number and memory.
type shapeGroup struct {
	withoutTTL summary.Tally
	types      [parser.TypeCount]uint16
	fixed      int32 // how many bytes their names have in common
	last       int32 // the position of the last key, from which previous leads to the others

	// Of the largest key, and of those that tie the first by name.
	largest       int
	largestMemory int64
	largestStart  uint64 // the eight bytes of its name that follow the fixed ones
}

// NewFamilyCollector takes the time at which the dump was saved, or 0. It leaves out owners.
func NewFamilyCollector(settings *summary.Settings, now summary.Time) *FamilyCollector {
	return &FamilyCollector{
		settings: settings, now: now, shapes: newShapeTable(settings),
		deadlines: newDeadlineCounter(now), prefixes: newPrefixCounter(settings),
	}
}

// Part implements [scan.Collector].
func (c *FamilyCollector) Part() scan.Part {
	p := &familyPart{
		shapeGroups: shapeGroups{shaper: shape.New(c.settings.Patterns)}, chosen: c.settings.Filter.Families,
		tester: rules.NewTester(c.settings, c.now), deadlines: newDeadlineCounter(c.now), prefixes: newPrefixCounter(c.settings),
	}
	if len(p.chosen) > 1 {
		p.namer = c.settings.Naming.Namer()
	}
	if c.owners != nil {
		p.owners = c.owners.newPart()
	}
	return p
}

func (p *familyPart) Add(b *scan.Batch) {
	p.keys = b.Keys
	p.shaper.Group(b.Names, b.Bounds, &p.groups)
	p.sums = lists.Resized(p.sums, len(p.groups.Items))
	for i := range p.sums {
		group := &p.groups.Items[i]
		p.sums[i] = shapeGroup{last: -1, largestMemory: -1, fixed: int32(shape.Fixed(p.shaper.Text[group.Start:group.End]))}
	}
	p.sumGroups(b)
	p.suspect = p.tester.Select(p.suspect, b.Keys)
	p.tester.SumDue(b.Keys, b.Expiring(), p.groups.Of, len(p.sums))
	p.deadlines.add(b.Keys, b.Expiring(), p.groups.Of)
	p.idle.add(b.Keys, p.groups.Of, len(p.sums))
	if p.prefixes.add(p, b.Bounds); p.owners != nil {
		p.owners.add(b, p)
	}
	if p.shaper.ApplyGlobs(&p.groups, func(group int) int { return int(p.sums[group].last) }); len(p.chosen) > 0 {
		p.nameChosen()
	}
	p.matchRules()
	p.values.add(b, &p.groups, p.sums, p.previous)
}

// nameChosen gives each group its family for a shape, since the keys that pass may be too few to learn that from.
func (p *familyPart) nameChosen() {
	text, only := p.shaper.Text, []byte(p.chosen[0])
	for i := range p.groups.Items {
		group, family := &p.groups.Items[i], only
		if p.namer != nil {
			family = p.namer.OfShape(text[group.Start:group.End])
		}
		group.Start, group.End, group.Hash = uint32(len(text)), uint32(len(text)+len(family)), heavy.Hash(family)
		text = append(text, family...)
	}
	p.shaper.Text = text
}

// sumGroups hardly branches on a key's figures, which are too random to predict.
func (p *familyPart) sumGroups(b *scan.Batch) {
	p.previous = lists.Resized(p.previous, len(b.Keys))
	keys, sums, groups, groupOf, previous := b.Keys, p.sums, p.groups.Items, p.groups.Of[:len(b.Keys)], p.previous[:len(b.Keys)]
	names, bounds := b.Names[:cap(b.Names)], b.Bounds[:len(keys)+1]
	skipFixed := -int32(arith.OneIf(!p.shaper.HasJava())) // whose headers differ
	for i := range keys {
		k, sum, group := &keys[i], &sums[groupOf[i]], &groups[groupOf[i]]
		memory, lasting := k.Memory, int64(arith.OneIf(k.HasExpiry))-1
		group.Count++
		group.Weight += memory
		sum.withoutTTL.Keys -= lasting
		sum.withoutTTL.Memory += memory & lasting
		sum.types[uint8(k.Type)%uint8(parser.TypeCount)]++
		previous[i], sum.last = sum.last, int32(i)

		at := uint(bounds[i] + uint32(sum.fixed&skipFixed))
		start := binary.BigEndian.Uint64(names[at:at+8:at+8]) &^ (math.MaxUint64 >> (8 * (uint(bounds[i+1]) - at)))
		_, earlier := bits.Sub64(start, sum.largestStart, 0)
		larger := (sum.largestMemory - memory - int64(earlier)) >> 63
		if uint64(memory^sum.largestMemory)|(start^sum.largestStart) == 0 && bytes.Compare(k.Name, keys[sum.largest].Name) < 0 {
			larger = -1
		}
		sum.largest ^= (sum.largest ^ i) & int(larger)
		sum.largestMemory ^= (sum.largestMemory ^ memory) & larger
		sum.largestStart ^= (sum.largestStart ^ start) & uint64(larger)
	}
}

// Merge adds the batch that a part has summed. The rows are seldom in this core's
// cache, so each step has a short loop of its own, in which the misses overlap.
func (c *FamilyCollector) Merge(part scan.Part) {
	batch := part.(*familyPart)
	groups, sums := batch.groups.Items, batch.sums
	c.shapes.place(&batch.shapeGroups)
	for i := range batch.places {
		stats, sum := batch.places[i].Stats, &sums[i]
		stats.WithoutTTL.Add(sum.withoutTTL)
		lists.Prefetch(stats.TimeLeft)
		lists.Prefetch(stats.Flags)
		if stats.Types[parser.TypeString] += int64(sum.types[parser.TypeString]); int64(sum.types[parser.TypeString]) < groups[i].Count {
			if sum.types[parser.TypeModule] > 0 {
				batch.noteModules(stats, sum.last)
			}
			for typ := int(parser.TypeString) + 1; typ < parser.TypeCount; typ++ {
				stats.Types[typ] += int64(sum.types[typ])
			}
		}
	}
	for i := range batch.places {
		if stats, sum := batch.places[i].Stats, &sums[i]; sum.largestMemory >= stats.LargestMemory {
			stats.OfferLargest(sum.largestMemory, lists.Head(batch.keys[sum.largest].Name, aggregate.LongestExample+1))
		}
	}
	batch.values.merge(batch.places, groups, sums)
	for _, i := range batch.suspect {
		batch.tester.Test(&batch.keys[i], batch.statsOf(int(i)))
		c.oversize.AddKey(&batch.keys[i], c.settings)
	}
	batch.tester.FlagDue(func(group uint32) *aggregate.FamilyStats { return batch.places[group].Stats })
	c.deadlines.merge(&batch.deadlines, batch.places, batch.shaper)
	batch.idle.merge(batch.places)
	if c.prefixes.merge(&batch.prefixes); c.owners != nil {
		c.owners.merge(batch.owners, batch.places)
	}
	batch.keys = nil
}

// noteModules must come before the group that ends in last is counted in the Types of its row.
func (p *familyPart) noteModules(stats *aggregate.FamilyStats, last int32) {
	first := stats.Types[parser.TypeModule] == 0
	for i := last; i >= 0; i = p.previous[i] {
		if k := &p.keys[i]; k.Type == parser.TypeModule {
			stats.NoteModule(k.TypeName(), first)
			first = false
		}
	}
}

// statsOf returns the row of a key of the batch, while that is being merged.
func (p *familyPart) statsOf(key int) *aggregate.FamilyStats {
	return p.places[p.groups.Of[key]].Stats
}

// Finish implements [Collector].
func (c *FamilyCollector) Finish(s *aggregate.Summary) {
	s.Oversize, s.Tested, s.Prefixes = c.oversize, rules.NewTester(c.settings, c.now).Rules(), c.prefixes.ranked()
	c.prefixes = prefixCounter{} // learning needs the room
	s.Shapes = c.shapes.Finish()
	settleIdle(s)
	if s.Deadlines = c.deadlines.byFamily(pattern.Learn(s.Shapes).Of); c.owners != nil {
		c.owners.finish(s)
	}
}
