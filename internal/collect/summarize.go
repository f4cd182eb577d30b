package collect

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// A collector reduces keys to its part of a Summary. Each runs as one lane.
type collector interface {
	Add(*scan.Batch)
	Finish(*summary.Summary)
}

// familyLane merges what each worker has summed.
type familyLane struct {
	*FamilyCollector
	workers [scan.MostWorkers]*FamilyCollector
}

func (l *familyLane) Add(b *scan.Batch) { l.merge(l.workers[b.Worker]) }

// Summarize is Summarize, with the further lanes that more returns, if it is set.
func Summarize(src io.Reader, settings summary.Settings, options summary.Options, more func(*scan.Scanner) []scan.Lane) (*summary.Summary, error) {
	scanner, err := scan.NewScanner(src, settings, parser.Options{ReadAhead: options.Parallel})
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	sum := &summary.Summary{Settings: settings, Kept: max(options.Keep, summary.MinKept), Sources: make([]summary.SourceSummary, 1)}
	var comparison *comparer
	if options.Compare {
		comparison = newComparer(scanner)
	}
	var collectors []collector
	err = scanner.RunRoute(options.Parallel, func() (r scan.Route) {
		now := scanner.Now()
		families := &familyLane{FamilyCollector: NewFamilyCollector(&settings, now)}
		collectors = []collector{
			families,
			newTotalsCollector(sum.Kept, now),
			NewSlotCollector(scanner.Model(), now),
		}
		r.Prepare = func(b *scan.Batch) {
			b.Survey(now)
			if families.workers[b.Worker] == nil {
				families.workers[b.Worker] = NewFamilyCollector(&settings, now)
			}
			families.workers[b.Worker].addBatch(b)
		}
		for _, c := range collectors {
			r.Lanes = append(r.Lanes, c.Add)
		}
		if more != nil {
			r.Lanes = append(r.Lanes, more(scanner)...)
		}
		return r
	})
	if collectors == nil {
		return nil, err
	}
	// Families need the most room to finish in, so the others go first and are let go.
	for i := len(collectors) - 1; i >= 0; i-- {
		collectors[i].Finish(sum)
		collectors[i] = nil
	}
	if settings.Filter.IsZero() {
		sum.Restore.Add(scanner.Model().Scripts(scanner.Info()))
	}
	source := &sum.Sources[0]
	source.Source, source.Identity = scanner.Describe(options.Name, err), scanner.Identity(err)
	source.Tally, source.RestoreBytes = summary.Tally{Keys: sum.Totals.Keys, Memory: sum.Totals.Memory}, sum.Restore.Bytes
	if comparison != nil {
		sum.Releases = comparison.finish()
	}
	return sum, err
}
