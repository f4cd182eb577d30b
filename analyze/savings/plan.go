package savings

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A Plan lists the steps that would free memory.
type Plan struct {
	// Complete is false if a dump was not read to a verified end. There are then no steps.
	Complete bool             `json:"complete"`
	Format   int              `json:"format"` // not first: in a directory, JSON that opens with it passes for a saved report
	Redacted bool             `json:"redacted,omitempty"`
	Filter   string           `json:"filter,omitempty"`
	Sources  []summary.Source `json:"sources"`
	Models   []summary.Model  `json:"models"`

	Keys         int64 `json:"keys"`
	SampledKeys  int64 `json:"sampled_keys"`
	RestoreBytes int64 `json:"restore_bytes"`      // what the data takes after a load
	UsedMemory   int64 `json:"used_mem,omitempty"` // of the servers that wrote the dumps, when they did

	Steps []Step `json:"savings"` // by Bytes, the most first
	// Total is what the steps that are InTotal free together, and TotalWithDeletions that with those that delete data.
	Total              int64      `json:"total"`
	TotalWithDeletions int64      `json:"total_with_deletions"`
	Owners             []OwnerRow `json:"owners,omitempty"`
	Notes              []string   `json:"notes"`
}

// Effort is what it takes to carry out a step.
type Effort string

// The efforts.
const (
	Restart Effort = "restart"
	Setting Effort = "setting"
	Command Effort = "command"
	Code    Effort = "code"
)

// A Step is one thing to do.
type Step struct {
	Measure string       `json:"measure"`
	Title   string       `json:"title"`   // what to do, in words that the Subject completes
	Subject keyname.Text `json:"subject"` // a family, key, setting or release
	// Families are those that the Subject stands for, if it is many. For a setting or restart, those that gain most.
	Families  []keyname.Text `json:"families,omitempty"`
	Owners    []OwnerShare   `json:"owners,omitempty"` // those that gain most
	Framework string         `json:"framework,omitempty"`
	Keys      int64          `json:"keys"`

	// Bytes is the fall in used_memory of a freshly loaded server if this step alone is taken.
	Bytes int64 `json:"bytes"`
	// RunningTotal is what the steps up to this one that are InTotal free together.
	RunningTotal int64 `json:"running_total"`
	// WithDeletions, for a step that deletes data, is the plan's Total with the deletions up to this one.
	WithDeletions int64 `json:"running_total_with_deletions,omitempty"`
	InTotal       bool  `json:"in_total"`
	DeletesData   bool  `json:"deletes_data"`

	Effort Effort `json:"effort"`
	Cost   string `json:"cost"` // what gets worse
	How    string `json:"how"`
	// Commands carry out the step, or list its keys, where a few can.
	Commands []string `json:"commands,omitempty"`

	// What only some measures have.
	Settings        map[string]int64  `json:"settings,omitempty"`
	ShortestElement int64             `json:"shortest_element,omitempty"` // of a hash or list, that is compressed
	DictionaryBytes int64             `json:"dictionary_bytes,omitempty"`
	DistinctValues  int64             `json:"distinct_values,omitempty"`
	BucketSize      int64             `json:"bucket_size,omitempty"`
	Buckets         int64             `json:"buckets,omitempty"` // where ids are hashed, not divided
	RenameTo        keyname.Text      `json:"rename_to,omitempty"`
	RenameFields    map[string]string `json:"rename_fields,omitempty"`
	UpperBound      int64             `json:"upper_bound,omitempty"` // the most that a restart frees
	Target          string            `json:"target,omitempty"`
	Leftovers       string            `json:"leftovers,omitempty"` // "finished" or "orphaned"
	MinIdle         int64             `json:"min_idle,omitempty"`  // seconds
}

// Options say how to word a [Plan].
type Options struct {
	Redact bool // show only those parts of names that many keys share
}

// ErrNotSampled refuses a summary whose dumps the Planner did not read.
var ErrNotSampled = errors.New("a saved report holds no values, so a plan needs the dump")

// Plan prices every measure. It takes the summary, not redacted, of the dumps that the Planner read.
func (planner *Planner) Plan(sum *analyze.Summary, options Options) (*Plan, error) {
	planner.lock.Lock()
	defer planner.lock.Unlock()
	plan := newPlan(sum, options)
	if !plan.Complete {
		return plan, nil
	}
	// Of the dumps with one name, the last count: in an archive, they replace the earlier ones.
	shards, unused := make([]*shard, len(sum.Sources)), maps.Clone(planner.shards)
	for i, source := range slices.Backward(sum.Sources) {
		named := unused[source.Name]
		if len(named) == 0 || sum.Redacted {
			return nil, ErrNotSampled
		}
		shards[i], unused[source.Name] = named[len(named)-1], named[:len(named)-1]
	}
	p := newPricer(planner, sum, shards)
	if options.Redact {
		var patterns []redact.Weighted
		for i := range p.families.Rows {
			patterns = append(patterns, redact.Weighted{Pattern: p.families.Rows[i].Pattern, Keys: p.families.Rows[i].Stats.Keys})
		}
		p.redactor = redact.New(aggregate.SeparatorsOf(&sum.Settings), patterns, nil)
	}
	plan.add(p, p.proposals())
	plan.SampledKeys, plan.Notes = int64(len(p.keys)), slices.Concat(plan.Notes, p.notes, plan.priceNotes(p))
	return plan, nil
}

func newPlan(sum *analyze.Summary, options Options) *Plan {
	plan := &Plan{
		Complete: sum.Complete(), Format: aggregate.ReportFormat, Redacted: options.Redact, Filter: filters.Describe(&sum.Settings.Filter),
		Sources: aggregate.SourcesOf(sum), Models: []summary.Model{}, Steps: []Step{}, Notes: append([]string{}, sum.SourceNotes()...),
		Keys: sum.Totals.Keys - sum.Totals.Expired, RestoreBytes: sum.Restore.Bytes, UsedMemory: sum.UsedMemory(),
	}
	for _, source := range plan.Sources {
		if source.Model.Name != "" && !slices.Contains(plan.Models, source.Model) {
			plan.Models = append(plan.Models, source.Model)
		}
	}
	if options.Redact {
		plan.Filter = filters.Describe(new(redact.Filter(sum.Settings.Filter)))
		plan.Sources = redact.Sources(sum)
	}
	return plan
}

// add ranks the steps and takes them in turn, those that delete data last. It
// leaves out a change to code that frees too little once the earlier steps are taken.
func (plan *Plan) add(p *pricer, proposals []*proposal) {
	slices.SortStableFunc(proposals, func(a, b *proposal) int { return cmp.Compare(b.Bytes, a.Bytes) })
	owners := newOwnerShares(p)
	for _, s := range proposals {
		owners.describe(s)
	}
	var total float64
	for _, deleting := range []bool{false, true} {
		for _, s := range proposals {
			if s.apply == nil || s.DeletesData != deleting {
				continue
			}
			// A setting or a deletion is an easier way to the same bytes, so a change to code never hides it.
			more := p.price(s).bytes
			if s.kept = s.kept || deleting || s.Effort != Code || more >= p.least; !s.kept {
				continue
			}
			if s.easier != nil {
				s.easier.kept = true
			}
			if more > 0 {
				owners.credit(s, more)
				p.take(s)
				total += more
			}
			if deleting {
				s.WithDeletions = arith.Round(total)
			} else {
				s.RunningTotal, plan.Total = arith.Round(total), arith.Round(total)
			}
		}
	}
	plan.TotalWithDeletions, plan.Owners = arith.Round(total), owners.sorted()
	var running int64
	for _, s := range proposals {
		if s.kept || s.apply == nil {
			running = max(running, s.RunningTotal)
			s.RunningTotal = running
			plan.Steps = append(plan.Steps, s.Step)
		}
	}
}

func (plan *Plan) priceNotes(p *pricer) (notes wording.Notes) {
	if len(plan.Steps) == 0 {
		return nil
	}
	sampled := int64(len(p.keys))
	notes.AddIf(sampled < plan.Keys, "Prices come from a sample of %s, weighted to the exact size of each family.", units.Of(sampled, "key"))
	notes.AddIf(plan.Filter != "", "Key tables are priced as if the server held only the keys that pass the filter.")
	return notes
}
