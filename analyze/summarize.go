package analyze

import (
	"io"
	"strings"

	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Options say how to make a [Summary]. Unlike [Settings], they never stand in the way of merging.
type Options struct {
	Name     string // of the dump
	Keep     int    // length of the lists of keys, if over MinKept
	Parallel bool   // use several cores
	Compare  bool   // also size the keys for every release, in Summary.Releases

	lanes func(*Scanner) []lane // if set, returns further lanes for the same pass
}

// A collector reduces keys to its part of a Summary. Each runs as one lane.
type collector interface {
	add(*batch)
	finish(*Summary)
}

// Summarize reads a dump in one pass. If the dump is damaged, it returns the
// error together with a Summary of what was read, which is marked incomplete.
// The Summary is nil only if the settings cannot be applied.
func Summarize(src io.Reader, settings Settings, options Options) (*Summary, error) {
	scanner, err := NewScanner(src, settings, parser.Options{ReadAhead: options.Parallel})
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	summary := &Summary{Settings: settings, Kept: max(options.Keep, MinKept), Sources: make([]SourceSummary, 1)}
	var comparison *comparer
	if options.Compare {
		comparison = newComparer(scanner)
	}
	var collectors []collector
	err = scanner.runRoute(options.Parallel, func() (r route) {
		now := scanner.Now()
		families := newFamilyCollector(&settings, now)
		collectors = []collector{
			families,
			newPrefixCollector(&settings),
			newTotalsCollector(summary.Kept, now),
			newSlotCollector(scanner.Model(), now),
		}
		r.prepare = func(b *batch) {
			b.survey(now)
			families.shapeEarly(b)
		}
		for _, c := range collectors {
			r.lanes = append(r.lanes, c.add)
		}
		if options.lanes != nil {
			r.lanes = append(r.lanes, options.lanes(scanner)...)
		}
		return r
	})
	if collectors == nil {
		return nil, err
	}
	// Families need the most room to finish in, so the others go first and are let go.
	for i := len(collectors) - 1; i >= 0; i-- {
		collectors[i].finish(summary)
		collectors[i] = nil
	}
	source := &summary.Sources[0]
	source.Source, source.Identity = scanner.Describe(options.Name, err), scanner.Identity(err)
	source.Tally, source.RestoreBytes = Tally{summary.Totals.Keys, summary.Totals.Memory}, summary.Restore.Bytes
	if comparison != nil {
		summary.Releases = comparison.finish()
	}
	return summary, err
}

// Unreadable returns the empty, incomplete Summary of an input that could not
// be opened. The settings must be valid.
func Unreadable(name string, cause error, settings Settings) *Summary {
	summary, _ := Summarize(strings.NewReader(""), settings, Options{Name: name})
	summary.Sources[0].Error = keyname.UTF8(cause.Error())
	return summary
}

// Fail marks the summary of one dump as incomplete, for damage found outside
// the dump itself, as in the archive around it.
func (s *Summary) Fail(cause error) {
	if source := &s.Sources[len(s.Sources)-1]; source.Error == "" {
		source.Error = keyname.UTF8(cause.Error())
	}
}
