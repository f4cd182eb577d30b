package collect

import (
	"bytes"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/parser"
)

type familyPlace = pattern.Place[summary.FamilyStats]

// FamilyCollector keeps all that needs a key's shape: families, deadlines and prefixes.
type FamilyCollector struct {
	settings *summary.Settings
	now      summary.Time

	// Of all batches, in the collector that the others are merged into.
	shapes    *pattern.Table[summary.FamilyStats, *summary.FamilyStats]
	namer     *pattern.Namer // under a filter by family
	oversize  summary.Oversize
	deadlines deadlineCounter
	prefixes  prefixCounter

	// Of one batch, from Add until it is merged.
	keys    []summary.Key
	shaper  *shape.Shaper
	groups  heavy.Groups // of the keys with one shape
	sums    []groupSums
	places  []familyPlace // of each group, once it is merged
	tester  *finding.Tester
	suspect []int32 // the keys that the tester may flag
	ties    []int32
}

// groupSums is what a group adds to its family besides keys and memory.
type groupSums struct {
	withoutTTL    summary.Tally
	largestMemory int64
	largest       int // the position of that key
	types         [parser.TypeCount]int32
}

// NewFamilyCollector takes the time at which the dump was saved, or 0.
func NewFamilyCollector(settings *summary.Settings, now summary.Time) *FamilyCollector {
	c := &FamilyCollector{
		settings: settings, now: now, shaper: shape.New(settings.Patterns), tester: finding.NewTester(settings, now),
		shapes:    pattern.NewTable[summary.FamilyStats](settings.PatternOptions()),
		deadlines: newDeadlineCounter(now), prefixes: newPrefixCounter(settings),
	}
	if len(settings.Filter.Families) > 0 {
		c.namer = settings.Naming.Namer()
	}
	return c
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// Part implements [scan.Collector].
func (c *FamilyCollector) Part() scan.Part { return NewFamilyCollector(c.settings, c.now) }

// Add sums a batch by shape and by prefix.
func (c *FamilyCollector) Add(b *scan.Batch) {
	keys, names, bounds := b.Keys, b.Names, b.Bounds
	c.shaper.Shape(names, bounds)
	items := c.shaper.Items[:len(keys)]
	for i := range keys {
		items[i].Weight, items[i].Count = keys[i].Memory, 1
	}
	c.groups.Sum(c.shaper.Text, items)
	c.keys, c.suspect = keys, c.tester.Select(c.suspect, keys)
	c.sumGroups()
	c.deadlines.add(keys, c.groups.Of)
	c.prefixes.add(c.shaper, bounds)
}

// sumGroups has no branch on a key's figures, which are too random to predict.
func (c *FamilyCollector) sumGroups() {
	keys, sums, groupOf := c.keys, resized(c.sums, len(c.groups.Items)), c.groups.Of[:len(c.keys)]
	for i := range sums {
		sums[i] = groupSums{largestMemory: math.MinInt64}
	}
	for i := range keys {
		k, sum := &keys[i], &sums[groupOf[i]]
		lasting, larger := int64(arith.OneIf(k.HasExpiry))-1, -arith.OneIf(k.Memory > sum.largestMemory)
		sum.withoutTTL.Keys -= lasting
		sum.withoutTTL.Memory += k.Memory & lasting
		sum.types[int(k.Type)%parser.TypeCount]++
		sum.largest ^= (sum.largest ^ i) & larger
		sum.largestMemory ^= (sum.largestMemory ^ k.Memory) & int64(larger)
	}
	ties, count := resized(c.ties, len(keys)), 0
	for i := range keys {
		sum := &sums[groupOf[i]]
		ties[count] = int32(i)
		count += arith.OneIf(keys[i].Memory == sum.largestMemory) & arith.OneIf(i != sum.largest)
	}
	for _, i := range ties[:count] {
		if sum := &sums[groupOf[i]]; bytes.Compare(keys[i].Name, keys[sum.largest].Name) < 0 {
			sum.largest = int(i)
		}
	}
	c.sums, c.ties = sums, ties
}

// Merge adds the batch that a part has summed.
func (c *FamilyCollector) Merge(part scan.Part) {
	batch := part.(*FamilyCollector)
	c.shapes.Reserve(len(batch.groups.Items))
	batch.places = resized(batch.places, len(batch.groups.Items))
	for i := range batch.places {
		group, sum := &batch.groups.Items[i], &batch.sums[i]
		text := batch.shaper.Text[group.Start:group.End]
		if c.namer != nil { // its own keys may be too few to learn a chosen family from
			text = c.namer.OfShape(text)
			group.Hash = heavy.Hash(text)
		}
		batch.places[i] = c.shapes.Add(text, group.Hash, group.Count, group.Weight)
		stats := batch.places[i].Stats
		stats.Add(summary.Tally{Keys: group.Count, Memory: group.Weight})
		stats.WithoutTTL.Add(sum.withoutTTL)
		for typ := range sum.types {
			stats.Types[typ] += int64(sum.types[typ])
		}
		if sum.largestMemory >= stats.LargestMemory {
			stats.OfferLargest(sum.largestMemory, lists.Head(batch.keys[sum.largest].Name, summary.LongestExample+1))
		}
	}
	for _, i := range batch.suspect {
		batch.tester.Test(&batch.keys[i], batch.statsOf(int(i)))
		c.oversize.AddKey(&batch.keys[i], c.settings)
	}
	c.deadlines.merge(&batch.deadlines, batch.places, batch.shaper)
	c.prefixes.merge(&batch.prefixes)
	batch.keys = nil
}

// statsOf returns the row of a key of the batch, while that is being merged.
func (c *FamilyCollector) statsOf(key int) *summary.FamilyStats {
	return c.places[c.groups.Of[key]].Stats
}

func (c *FamilyCollector) Finish(s *summary.Summary) {
	s.Oversize, s.Tested, s.Prefixes = c.oversize, c.tester.Rules(), c.prefixes.ranked()
	c.prefixes = prefixCounter{} // learning needs the room
	s.Shapes, c.shapes = c.shapes.Snapshot(), nil
	s.Deadlines = c.deadlines.byFamily(pattern.Align(s.Shapes)[0].Of)
}
