package check

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/scan"
)

// SummarizeWhole, AdmitWhole and JudgeWhole are for a caller that also makes a report of the summary.

// SummarizeWhole is [Checker.Summarize] with the allowed keys left in, and more collectors in the same pass.
func (c *Checker) SummarizeWhole(src io.Reader, options summary.Options, more ...analyze.Collector) (*analyze.Summary, error) {
	if !c.exemptsFindings() {
		return c.summarize(src, options, more...)
	}
	aside := &asideCollector{}
	s, err := c.summarize(src, options, append(more, func(scanner *scan.Scanner) collect.Collector {
		aside.Collector = c.newUnexemptCollector(scanner)
		return aside
	})...)
	if s != nil && aside.Collector != nil {
		unexempt := &analyze.Summary{Settings: s.Settings, Sources: slices.Clone(s.Sources), Totals: s.Totals, Slots: slices.Clone(s.Slots)}
		aside.Collector.Finish(unexempt)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.unexempt[sourceID{s.Sources[0].Name, s.Sources[0].CRC}] = unexempt
	}
	return s, err
}

// An asideCollector adds nothing to the summary of its pass.
type asideCollector struct{ collect.Collector }

func (asideCollector) Finish(*analyze.Summary) {}

// AdmitWhole is [Checker.Admit], and leaves the summary as it is.
func (c *Checker) AdmitWhole(s *analyze.Summary) error { return c.Admit(new(*s)) }

// JudgeWhole is [Checker.Judge] with no baseline.
func (c *Checker) JudgeWhole(s *analyze.Summary, now time.Time) (*Check, error) {
	merger, found := aggregate.Merger{AllowDuplicates: true}, 0
	for _, source := range s.Sources {
		id := sourceID{source.Name, source.CRC}
		if unexempt := c.unexempt[id]; unexempt != nil && merger.Add(unexempt) == nil {
			found++
		}
		delete(c.unexempt, id)
	}
	if found < len(s.Sources) {
		return c.Judge(s, nil, now)
	}
	// Redaction edits the lists of keys, so the summary to judge shares none with the whole one.
	judged, unexempt := new(analyze.Summary), merger.Summary()
	saved, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(saved, judged)
	}
	if err != nil {
		return nil, err
	}
	judged.Shapes, judged.Deadlines, judged.Slots, judged.Tags = unexempt.Shapes, unexempt.Deadlines, unexempt.Slots, unexempt.Tags
	if c.Redact {
		redact.Summary(s)
	}
	return c.Judge(judged, nil, now)
}
