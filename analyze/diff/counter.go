package diff

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

const leastExamples = 5

// A counter sums one worker's pairs by family.
type counter struct {
	namer, chosen *pattern.Namer // the second under a filter by family, whose names were learned from more keys
	families      map[string]*familyCounts
	other         familyCounts
	repeated      int64
	examples      int
	each          func(*Difference) error
	// sameBySubtraction is set if the newer side's families are exact. The keys that are the same are then all of a
	// family's keys less the others, so they need no search for their family, which saves a diff a sixth of its time.
	sameBySubtraction bool
}

type familyCounts struct {
	name    keyname.Text
	keys    [outcomeCount]int64
	inNewer int64                 // of the keys counted
	first   [Unknown][]Difference // by name
}

func newCounter(d *Diff, examples int, each func(*Difference) error) *counter {
	c := &counter{
		namer: d.after.families.Namer(), families: map[string]*familyCounts{}, other: familyCounts{name: summary.OtherRow},
		examples: examples, each: each, sameBySubtraction: d.after.families.Exact && !slices.ContainsFunc(d.Patterns, func(row PatternChange) bool { return row.AfterAtMost > 0 }),
	}
	if settings := &d.after.Settings; len(settings.Filter.Families) > 0 && settings.Naming != nil {
		c.chosen = settings.Naming.Namer()
	}
	for _, row := range d.Patterns {
		if !row.Folded {
			c.families[string(row.Pattern)] = &familyCounts{name: row.Pattern}
		}
	}
	return c
}

func (c *counter) familyOf(name []byte) *familyCounts {
	if c.chosen != nil {
		name = c.namer.OfShape(c.chosen.Family(name))
	} else {
		name = c.namer.Family(name)
	}
	return cmp.Or(c.families[string(name)], &c.other)
}

func (c *counter) add(p *pair) error {
	if p.repeated {
		c.repeated++
	}
	if p.outcome == Same && c.sameBySubtraction {
		return nil
	}
	family := c.familyOf(p.name)
	if p.after != nil {
		family.inNewer++
	}
	if family.keys[p.outcome]++; p.outcome >= Unknown {
		return nil
	}
	first := &family.first[p.outcome]
	if len(*first) < c.examples || bytes.Compare(lists.Head(p.name, aggregate.LongestExample), []byte((*first)[c.examples-1].Key)) <= 0 {
		*first = firstByName(append(*first, p.difference(family.name, aggregate.LongestExample)), c.examples)
	}
	if c.each == nil {
		return nil
	}
	return c.each(new(p.difference(family.name, len(p.name))))
}

func firstByName(examples []Difference, n int) []Difference {
	slices.SortStableFunc(examples, func(a, b Difference) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.DB, b.DB)) })
	return lists.Head(examples, n)
}

// sum adds up what the workers counted of a row.
func (d *Diff) sum(counters []*counter, row *PatternChange) *Counts {
	counts := new(Counts)
	if is := d.after.byName[string(row.Pattern)]; counters[0].sameBySubtraction && is != nil && !row.Folded {
		counts.Same = is.Stats.Keys
	}
	var parts []*familyCounts
	for _, c := range counters {
		family := &c.other
		if !row.Folded {
			family = c.families[string(row.Pattern)]
		}
		if parts = append(parts, family); c.sameBySubtraction {
			counts.Same -= family.inNewer
		}
	}
	for outcome := range outcomeCount {
		var examples []Difference
		for _, family := range parts {
			if *counts.Of(outcome) += family.keys[outcome]; outcome < Unknown {
				examples = append(examples, family.first[outcome]...)
			}
		}
		counts.Examples = append(counts.Examples, firstByName(examples, counters[0].examples)...)
	}
	return counts
}

func (d *Diff) setCompared(counters []*counter, tolerance time.Duration) {
	all := &Compared{TTLToleranceMs: tolerance.Milliseconds()}
	for _, c := range counters {
		all.Repeated += c.repeated
		if c.other.keys != [outcomeCount]int64{} && !slices.ContainsFunc(d.Patterns, func(row PatternChange) bool { return row.Folded }) {
			d.Patterns = growth.Sorted(append(d.Patterns, otherRow(d.before, d.after)))
		}
	}
	for i := range d.Patterns {
		d.Patterns[i].Counts = d.sum(counters, &d.Patterns[i])
		for outcome := range outcomeCount {
			*all.Of(outcome) += *d.Patterns[i].Of(outcome)
		}
	}
	for outcome := range Unknown {
		all.Examples = append(all.Examples, d.examplesOf(outcome, max(counters[0].examples, 2*leastExamples))...)
	}
	all.Identical = d.Complete && all.Differing() == 0 && (d.Filter == "" || all.Same+all.Expired > 0)
	d.Compared, d.SizesOnly = all, false
	d.Notes = d.notes()
}

// examplesOf takes n examples from the families in turn, those with most such keys first.
func (d *Diff) examplesOf(outcome Outcome, n int) (examples []Difference) {
	rows := slices.DeleteFunc(slices.Clone(d.Patterns), func(row PatternChange) bool { return *row.Of(outcome) == 0 })
	slices.SortStableFunc(rows, func(a, b PatternChange) int { return cmp.Compare(*b.Of(outcome), *a.Of(outcome)) })
	for turn := range n {
		for _, row := range lists.Head(rows, n) {
			at := turn + slices.IndexFunc(row.Examples, func(e Difference) bool { return e.Change == outcome })
			if at < len(row.Examples) && row.Examples[at].Change == outcome && len(examples) < n {
				examples = append(examples, row.Examples[at])
			}
		}
	}
	return examples
}
