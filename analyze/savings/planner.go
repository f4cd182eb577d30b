package savings

import (
	"io"
	"sync"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/scan"
)

// A Planner samples the dumps of one snapshot, and then makes its [Plan].
// It may read several dumps at once.
type Planner struct {
	lock   sync.Mutex // guards all but jobs
	sample sample
	shards map[string][]*shard // by the name of the dump
	models map[modelsKey]*models
	jobs   jobIndex
}

// NewPlanner returns a Planner that has seen no dump.
func NewPlanner() *Planner {
	return &Planner{sample: newSample(sampleBytes), shards: map[string][]*shard{}, models: map[modelsKey]*models{}}
}

// Summarize is analyze.Summarize, and samples the dump in the same pass.
func (p *Planner) Summarize(src io.Reader, settings summary.Settings, options summary.Options) (*analyze.Summary, error) {
	return collect.Summarize(src, settings, options, p.Collector(options.Name))
}

// Collector samples the dump with a name, in a pass that has other collectors too.
func (p *Planner) Collector(name string) analyze.Collector {
	return func(scanner *scan.Scanner) collect.Collector {
		p.lock.Lock()
		defer p.lock.Unlock()
		id := modelsKeyOf(scanner)
		if p.models[id] == nil {
			p.models[id] = newModels(scanner)
		}
		return newCollector(p, name, scanner, p.models[id])
	}
}
