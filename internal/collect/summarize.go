package collect

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// A Collector reduces keys to its share of a Summary.
type Collector interface {
	scan.Collector
	// Finish follows the last Merge, and is the only step that trims.
	Finish(*aggregate.Summary)
}

// Summarize reads a dump in one pass. Any more collectors are made once the
// model is known, share that pass, and finish last.
func Summarize(src io.Reader, settings summary.Settings, options summary.Options, more ...func(*scan.Scanner) Collector) (*aggregate.Summary, error) {
	return summarize(src, settings, options, func(scanner *scan.Scanner, kept int) []Collector {
		now := scanner.Now()
		families := NewFamilyCollector(&settings, now)
		families.owners = newOwnerCounter(&settings, now)
		collectors := []Collector{
			&totalsCollector{now: now, databases: map[int]*summary.DatabaseRow{}},
			newTopCollector(kept),
			newAccessCollector(scanner, kept),
			NewSlotCollector(),
			&restoreCollector{scanner.Model().NewKeyspace(), now},
			families,
		}
		if options.Compare {
			collectors = append(collectors, newCompareCollector(scanner))
		}
		collectors = append(collectors, newIndexCollector(scanner))
		for _, newCollector := range more {
			collectors = append(collectors, newCollector(scanner))
		}
		return collectors
	})
}

func summarize(src io.Reader, settings summary.Settings, options summary.Options, choose func(scanner *scan.Scanner, kept int) []Collector) (*aggregate.Summary, error) {
	scanner, err := scan.NewScanner(src, settings, parser.Options{ReadAhead: options.Parallel})
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	sum := &aggregate.Summary{Settings: settings, Kept: max(options.Keep, aggregate.MinKept), Sources: make([]aggregate.SourceSummary, 1)}
	var collectors []Collector
	err = scanner.Run(options.Parallel, func() (steps []scan.Collector) {
		collectors = choose(scanner, sum.Kept)
		for _, c := range collectors {
			steps = append(steps, c)
		}
		return steps
	})
	if collectors == nil {
		return nil, err
	}
	for i, c := range collectors {
		c.Finish(sum)
		collectors[i] = nil // the next may need the room
	}
	if settings.Filter.IsZero() {
		memory.AddRestore(&sum.Restore, scanner.Model().Scripts(scanner.Info()))
	}
	disownRest(sum)
	source := &sum.Sources[0]
	source.Source, source.Identity, source.Cause = scanner.Describe(options.Name, err), scanner.Identity(err), aggregate.CauseOf(err)
	source.Tally, source.RestoreBytes = summary.Tally{Keys: sum.Totals.Keys, Memory: sum.Totals.Memory}, sum.Restore.Bytes
	return sum, err
}
