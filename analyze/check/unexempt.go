package check

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"sync"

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

// keepsAllowedKeys reports whether summaries need them besides an unexempt copy. A saved baseline has them, so without them they would read as lost.
func (c *Checker) keepsAllowedKeys() bool { return c.ForReport || c.limits.NeedsBaseline() != "" }

func (c *Checker) exemptsFindings() bool { return len(c.allow) > 0 && len(c.limits.FailOn) > 0 }

// A finishLater collector adds nothing to the summary of its pass.
type finishLater struct{ collect.Collector }

func (finishLater) Finish(*analyze.Summary) {}

// SummarizeBaseline is [analyze.Summarize] for a dump of the baseline. It lets Judge leave the allowed keys out of both sides.
func (c *Checker) SummarizeBaseline(src io.Reader, options summary.Options) (*analyze.Summary, error) {
	if c.limits.NeedsBaseline() == "" {
		return collect.Summarize(src, c.settings, options)
	}
	return c.summarize(src, options, &c.unexemptBefore)
}

// summarize gathers the unexempt keys too, if findings need them: in the store if keepsAllowedKeys, or else in the summary itself.
func (c *Checker) summarize(src io.Reader, options summary.Options, store *unexemptStore, more ...analyze.Collector) (*analyze.Summary, error) {
	var unexempt collect.Collector
	if c.exemptsFindings() {
		more = append(more, func(scanner *scan.Scanner) collect.Collector {
			unexempt = c.newUnexemptCollector(scanner)
			if c.keepsAllowedKeys() {
				return finishLater{unexempt}
			}
			return unexempt
		})
	}
	s, err := collect.Summarize(src, c.settings, options, more...)
	if s != nil && unexempt != nil && c.keepsAllowedKeys() {
		err = cmp.Or(err, store.keep(s, unexempt))
	}
	return s, err
}

// An unexemptStore holds, by source, the families and slots of the keys that are not allowed.
type unexemptStore struct {
	mutex sync.Mutex
	saved map[sourceID][]byte // as JSON, since a merge takes a summary over, and a dump may come twice
}

// keep finishes a collector apart from the dump's summary, which so keeps the allowed keys.
// A saved summary has no collector, and cannot be rid of them.
func (u *unexemptStore) keep(s *analyze.Summary, collector collect.Collector) error {
	unexempt := &analyze.Summary{
		Settings: s.Settings, Sources: s.Sources, Totals: s.Totals, Prefixes: s.Prefixes,
		Shapes: s.Shapes, Deadlines: s.Deadlines, Slots: slices.Clone(s.Slots), Tags: s.Tags,
	}
	if collector != nil {
		collector.Finish(unexempt)
	}
	saved, err := json.Marshal(unexempt)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.saved == nil {
		u.saved = map[sourceID][]byte{}
	}
	if id := idOf(&s.Sources[0]); collector != nil || u.saved[id] == nil {
		u.saved[id] = saved
	}
	return err
}

func (u *unexemptStore) hasAllOf(s *analyze.Summary) bool {
	return !slices.ContainsFunc(s.Sources, func(source aggregate.SourceSummary) bool { return u.saved[idOf(&source)] == nil })
}

// withoutAllowedKeys returns a copy of a summary with the families and slots that were kept, or the summary itself if none were.
func (u *unexemptStore) withoutAllowedKeys(s *analyze.Summary) (*analyze.Summary, error) {
	merger := aggregate.Merger{AllowDuplicates: true}
	for i := range s.Sources {
		if saved := u.saved[idOf(&s.Sources[i])]; saved != nil {
			unexempt := new(analyze.Summary)
			if err := json.Unmarshal(saved, unexempt); err != nil {
				return nil, err
			}
			if err := merger.Add(unexempt); err != nil {
				return nil, err
			}
		}
	}
	unexempt := merger.Summary()
	if unexempt == nil {
		return s, nil
	}
	// Redaction edits the lists of keys, so the copy must share none with the original.
	saved, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	judged := new(analyze.Summary)
	err = json.Unmarshal(saved, judged)
	judged.Shapes, judged.Deadlines, judged.Slots, judged.Tags = unexempt.Shapes, unexempt.Deadlines, unexempt.Slots, unexempt.Tags
	return judged, err
}
