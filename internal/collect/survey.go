package collect

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shape"
)

// A Survey is a first pass, for a command that has to know something of the whole dump
// before it acts on a key. Each field asks for a part of the summary, and the rest is left empty.
type Survey struct {
	Shapes         bool // with their keys and memory alone
	SharedIntegers bool
	// NamesOnly is quicker, since it sizes no key, and counts each as one byte. It cannot tell SharedIntegers, or
	// see damage inside a value. Sizes decide which shapes a full table folds, so it stops at the first fold.
	NamesOnly bool
}

// Summarize is the function of that name, for these parts.
func (want Survey) Summarize(src io.Reader, settings summary.Settings, options summary.Options) (*aggregate.Summary, error) {
	return summarize(src, settings, options, func(scanner *scan.Scanner, kept int) (collectors []Collector) {
		scanner.NamesOnly = want.NamesOnly
		if want.Shapes {
			collectors = append(collectors, &shapeCollector{newShapeTable(&settings), scanner})
		}
		if want.SharedIntegers {
			collectors = append(collectors, newAccessCollector(scanner, kept))
		}
		return collectors
	})
}

// A shapeCollector does as much of the work of a FamilyCollector as decides the families.
type shapeCollector struct {
	shapes  shapeTable
	scanner *scan.Scanner
}

type shapePart struct {
	shapeGroups
	weighs bool
	last   []int // the position of a key of each group
}

func (c *shapeCollector) Part() scan.Part {
	return &shapePart{shapeGroups: shapeGroups{shaper: shape.New(c.scanner.Settings.Patterns)}, weighs: !c.scanner.NamesOnly}
}

func (p *shapePart) Add(b *scan.Batch) {
	p.shaper.Group(b.Names, b.Bounds, &p.groups)
	p.last = lists.Resized(p.last, len(p.groups.Items))
	for i, number := range p.groups.Of {
		group, weight := &p.groups.Items[number], int64(1)
		if p.weighs {
			weight = b.Keys[i].Memory
		}
		group.Count, group.Weight, p.last[number] = group.Count+1, group.Weight+weight, i
	}
	p.shaper.ApplyGlobs(&p.groups, func(group int) int { return p.last[group] })
	p.matchRules()
}

func (c *shapeCollector) Merge(part scan.Part) {
	if c.shapes.place(&part.(*shapePart).shapeGroups); c.scanner.NamesOnly && c.shapes.HasFolded() {
		c.scanner.Stop()
	}
}

func (c *shapeCollector) Finish(s *aggregate.Summary) { s.Shapes = c.shapes.Finish() }
