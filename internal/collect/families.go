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

type familyPlace = pattern.Place[aggregate.FamilyStats]

// FamilyCollector keeps all that needs a key's shape: families, deadlines and prefixes.
type FamilyCollector struct {
	settings *summary.Settings
	now      summary.Time

	// Of all batches, in the collector that the others are merged into.
	shapes    *pattern.Table[aggregate.FamilyStats, *aggregate.FamilyStats]
	namer     *pattern.Namer // under a filter by family
	hashes    []uint64       // of the groups being merged
	oversize  aggregate.Oversize
	deadlines deadlineCounter
	prefixes  prefixCounter

	// Of one batch, from Add until it is merged.
	keys     []summary.Key
	shaper   *shape.Shaper
	groups   heavy.Groups // of the keys with one shape
	sums     []shapeGroup
	places   []familyPlace // of each group, once it is merged
	tester   *rules.Tester
	suspect  []int32 // the keys that the tester may flag
	previous []int32 // for each key, the one before it in its group, or -1
	values   valueSampler
	idle     shapeIdle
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

// NewFamilyCollector takes the time at which the dump was saved, or 0.
func NewFamilyCollector(settings *summary.Settings, now summary.Time) *FamilyCollector {
	c := &FamilyCollector{
		settings: settings, now: now, shaper: shape.New(settings.Patterns), tester: rules.NewTester(settings, now),
		shapes:    pattern.NewTable[aggregate.FamilyStats](aggregate.PatternOptions(settings)),
		deadlines: newDeadlineCounter(now), prefixes: newPrefixCounter(settings),
	}
	if len(settings.Filter.Families) > 0 {
		c.namer = settings.Naming.Namer()
	}
	return c
}

// Part implements [scan.Collector].
func (c *FamilyCollector) Part() scan.Part { return NewFamilyCollector(c.settings, c.now) }

// Add sums a batch by shape and by prefix.
func (c *FamilyCollector) Add(b *scan.Batch) {
	c.keys = b.Keys
	c.shaper.Group(b.Names, b.Bounds, &c.groups)
	c.sums = lists.Resized(c.sums, len(c.groups.Items))
	for i := range c.sums {
		group := &c.groups.Items[i]
		c.sums[i] = shapeGroup{last: -1, largestMemory: -1, fixed: int32(shape.Fixed(c.shaper.Text[group.Start:group.End]))}
	}
	c.sumGroups(b)
	c.suspect = c.tester.Select(c.suspect, b.Keys)
	c.tester.SumDue(b.Keys, b.Expiring(), c.groups.Of, len(c.sums))
	c.deadlines.add(b.Keys, b.Expiring(), c.groups.Of)
	c.idle.add(b.Keys, c.groups.Of, len(c.sums))
	c.prefixes.add(c, b.Bounds)
	c.applyGlobs()
	c.values.add(b, &c.groups, c.sums, c.previous)
}

func (c *FamilyCollector) applyGlobs() {
	c.shaper.ApplyGlobs(&c.groups, func(group int) int { return int(c.sums[group].last) })
}

// sumGroups hardly branches on a key's figures, which are too random to predict.
func (c *FamilyCollector) sumGroups(b *scan.Batch) {
	c.previous = lists.Resized(c.previous, len(b.Keys))
	keys, sums, groups, groupOf, previous := b.Keys, c.sums, c.groups.Items, c.groups.Of[:len(b.Keys)], c.previous[:len(b.Keys)]
	names, bounds := b.Names[:cap(b.Names)], b.Bounds[:len(keys)+1]
	skipFixed := -int32(arith.OneIf(!c.shaper.HasJava())) // whose headers differ
	for i := range keys {
		k, sum, group := &keys[i], &sums[groupOf[i]], &groups[groupOf[i]]
		memory, lasting := k.Memory, int64(arith.OneIf(k.HasExpiry))-1
		group.Count++
		group.Weight += memory
		sum.withoutTTL.Keys -= lasting
		sum.withoutTTL.Memory += memory & lasting
		sum.types[uint8(k.Type)%uint8(parser.TypeCount)]++
		previous[i], sum.last = sum.last, int32(i)

		at := bounds[i] + uint32(sum.fixed&skipFixed)
		start := binary.BigEndian.Uint64(names[at:][:8]) &^ (math.MaxUint64 >> (8 * uint64(bounds[i+1]-at)))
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
	batch := part.(*FamilyCollector)
	groups, sums := batch.groups.Items, batch.sums
	c.place(batch)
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
	c.prefixes.merge(&batch.prefixes)
	batch.keys = nil
}

// place finds the row of each group of a batch, and adds its keys and memory.
func (c *FamilyCollector) place(batch *FamilyCollector) {
	clear(batch.places) // or those past the new end would keep moved rows alive
	places, text, groups := batch.places[:0], batch.shaper.Text, batch.groups.Items
	c.shapes.Reserve(len(groups))
	c.hashes = lists.Resized(c.hashes, len(groups))
	for i := range groups {
		c.hashes[i] = groups[i].Hash
	}
	c.shapes.Prefetch(c.hashes)
	for i := range groups {
		group := &groups[i]
		shape := text[group.Start:group.End]
		if c.namer != nil { // its own keys may be too few to learn a chosen family from
			shape = c.namer.OfShape(shape)
			group.Hash = heavy.Hash(shape)
		}
		places = append(places, c.shapes.Add(shape, group.Hash, group.Count, group.Weight))
		places[i].Stats.Add(summary.Tally{Keys: group.Count, Memory: group.Weight})
	}
	batch.places = places
}

// noteModules must come before the group that ends in last is counted in the Types of its row.
func (c *FamilyCollector) noteModules(stats *aggregate.FamilyStats, last int32) {
	first := stats.Types[parser.TypeModule] == 0
	for i := last; i >= 0; i = c.previous[i] {
		if k := &c.keys[i]; k.Type == parser.TypeModule {
			stats.NoteModule(k.TypeName(), first)
			first = false
		}
	}
}

// statsOf returns the row of a key of the batch, while that is being merged.
func (c *FamilyCollector) statsOf(key int) *aggregate.FamilyStats {
	return c.places[c.groups.Of[key]].Stats
}

// Finish implements [Collector].
func (c *FamilyCollector) Finish(s *aggregate.Summary) {
	s.Oversize, s.Tested, s.Prefixes = c.oversize, c.tester.Rules(), c.prefixes.ranked()
	c.prefixes = prefixCounter{} // learning needs the room
	s.Shapes = c.shapes.Finish()
	settleIdle(s)
	s.Deadlines = c.deadlines.byFamily(pattern.Learn(s.Shapes).Of)
}
