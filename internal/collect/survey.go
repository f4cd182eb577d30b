package collect

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
)

// A Survey is a first pass, for a command that has to know something of the whole dump
// before it acts on a key. Each field asks for a part of the summary, and the rest is left empty.
type Survey struct {
	Shapes         bool // with their keys and memory alone
	SharedIntegers bool
}

// Summarize is the function of that name, for these parts.
func (want Survey) Summarize(src io.Reader, settings summary.Settings, options summary.Options) (*aggregate.Summary, error) {
	return summarize(src, settings, options, func(scanner *scan.Scanner, kept int) (collectors []Collector) {
		if want.Shapes {
			collectors = append(collectors, shapeCollector{NewFamilyCollector(&settings, scanner.Now())})
		}
		if want.SharedIntegers {
			collectors = append(collectors, newAccessCollector(scanner, kept))
		}
		return collectors
	})
}

// A shapeCollector does as much of the work of a FamilyCollector as decides the families.
type shapeCollector struct{ *FamilyCollector }

func (c shapeCollector) Part() scan.Part {
	return shapeCollector{NewFamilyCollector(c.settings, c.now)}
}

func (c shapeCollector) Add(b *scan.Batch) {
	c.shaper.Group(b.Names, b.Bounds, &c.groups)
	c.sums = lists.Resized(c.sums, len(c.groups.Items))
	for i, number := range c.groups.Of {
		group := &c.groups.Items[number]
		group.Count, group.Weight, c.sums[number].last = group.Count+1, group.Weight+b.Keys[i].Memory, int32(i)
	}
	c.applyGlobs()
}

func (c shapeCollector) Merge(part scan.Part) { c.place(part.(shapeCollector).FamilyCollector) }

func (c shapeCollector) Finish(s *aggregate.Summary) { s.Shapes = c.shapes.Finish() }
