package check

import (
	"encoding/json"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/scan"
)

// An unexemptCollector gathers what findings are made from, over the keys that Limits.Allow does not exempt.
type unexemptCollector struct {
	checker         *Checker
	families, slots collect.Collector
}

type unexemptPart struct {
	checker         *Checker
	families, slots scan.Part
	kept            scan.Batch
}

func (c *Checker) newUnexemptCollector(scanner *scan.Scanner) collect.Collector {
	return &unexemptCollector{c, collect.NewFamilyCollector(&c.settings, scanner.Now()), collect.NewSlotCollector()}
}

func (u *unexemptCollector) Part() scan.Part {
	return &unexemptPart{checker: u.checker, families: u.families.Part(), slots: u.slots.Part()}
}

func (p *unexemptPart) Add(all *scan.Batch) {
	p.kept.Select(all, func(k *summary.Key) bool { return !p.checker.allows(k.Name) })
	if len(p.kept.Keys) > 0 {
		p.families.Add(&p.kept)
		p.slots.Add(&p.kept)
	}
}

func (u *unexemptCollector) Merge(part scan.Part) {
	if p := part.(*unexemptPart); len(p.kept.Keys) > 0 {
		u.families.Merge(p.families)
		u.slots.Merge(p.slots)
	}
}

func (u *unexemptCollector) Finish(s *analyze.Summary) {
	u.families.Finish(s)
	own := analyze.Summary{Sources: make([]aggregate.SourceSummary, 1)} // what the slots say of the source must cover all its keys
	u.slots.Finish(&own)
	for i := range s.Slots { // a slot with only allowed keys is not a missing one
		s.Slots[i].Tally = summary.Tally{}
	}
	s.Slots, s.Tags = s.Slots.Plus(own.Slots), own.Tags
}

// keepsAllowedKeys reports whether summaries need them. A baseline has them, so without them they would read as lost.
func (c *Checker) keepsAllowedKeys() bool { return c.ForReport || c.limits.NeedsBaseline() != "" }

// A finishLater collector adds nothing to the summary of its pass.
type finishLater struct{ collect.Collector }

func (finishLater) Finish(*analyze.Summary) {}

// keepUnexempt finishes an unexemptCollector apart from the dump's summary, which so keeps the allowed keys.
func (c *Checker) keepUnexempt(s *analyze.Summary, collector collect.Collector) {
	unexempt := &analyze.Summary{Settings: s.Settings, Sources: slices.Clone(s.Sources), Totals: s.Totals, Slots: slices.Clone(s.Slots)}
	collector.Finish(unexempt)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.unexempt[idOf(&s.Sources[0])] = unexempt
}

// withoutAllowedKeys returns a copy of a summary with the families and slots that keepUnexempt has kept.
// It returns the summary itself if any dump has none.
func (c *Checker) withoutAllowedKeys(s *analyze.Summary) (*analyze.Summary, error) {
	merger, found := aggregate.Merger{AllowDuplicates: true}, 0
	for i := range s.Sources {
		id := idOf(&s.Sources[i])
		if unexempt := c.unexempt[id]; unexempt != nil && merger.Add(unexempt) == nil {
			found++
		}
		delete(c.unexempt, id)
	}
	if found == 0 || found < len(s.Sources) {
		return s, nil
	}
	// Redaction edits the lists of keys, so the copy must share none with the original.
	saved, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	judged, unexempt := new(analyze.Summary), merger.Summary()
	err = json.Unmarshal(saved, judged)
	judged.Shapes, judged.Deadlines, judged.Slots, judged.Tags = unexempt.Shapes, unexempt.Deadlines, unexempt.Slots, unexempt.Tags
	return judged, err
}
