package capacity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// Options say what a [Capacity] should answer beside the restore total.
type Options struct {
	Compare bool // needs a Summary made with Options.Compare
	Shards  int  // from 1 to MaxShards, or 0 for no split
	Top     int  // the most heavy slots to list
}

// Capacity says how much memory a snapshot needs once it is restored.
type Capacity struct {
	Complete bool             `json:"complete"`
	Format   int              `json:"format"` // not first: in a directory, JSON that opens with it passes for a saved report
	Redacted bool             `json:"redacted,omitempty"`
	Filter   string           `json:"filter,omitempty"`
	Sources  []summary.Source `json:"sources"`
	// Models names the releases that keys were sized for: one, unless several wrote the shards.
	Models []summary.Model `json:"models"`
	Totals summary.Totals  `json:"totals"`

	summary.Restore
	UsedMemory     int64  `json:"used_mem,omitempty"` // of the servers that wrote the dumps, when they did
	UsedMemoryNote string `json:"used_mem_note,omitempty"`

	Loads bool `json:"loads"`
	// LoadReason is why the target would refuse a dump, or else a condition for it to load.
	LoadReason string `json:"load_reason,omitempty"`
	// Doubt says what the restore total leaves out that could change the plan, and what stands in for it.
	Doubt   string          `json:"doubt,omitempty"`
	Indexes []summary.Index `json:"indexes,omitempty"`

	Machine  Machine      `json:"machine"`
	Releases []Comparison `json:"releases,omitempty"`
	// Shards is the Even split of the Sharding, and empty without one.
	Shards []Shard `json:"shards"`
	*Sharding
	Notes []string `json:"notes"`
}

// ErrNoComparison refuses to compare releases for a Summary that was made without [Options.Compare].
var ErrNoComparison = errors.New("a saved report has sizes for one release only")

// New works out the capacity that a summary calls for.
func New(s *analyze.Summary, options Options) (*Capacity, error) {
	if options.Shards < 0 || options.Shards > MaxShards {
		return nil, fmt.Errorf("a cluster has from 1 to %s shards", units.Count(MaxShards))
	}
	c := &Capacity{
		Format: aggregate.ReportFormat, Complete: s.Complete(), Redacted: s.Redacted, Sources: aggregate.SourcesOf(s),
		Filter: filters.Describe(&s.Settings.Filter), Totals: s.Totals, Restore: s.Restore,
		Models: []summary.Model{}, UsedMemory: s.UsedMemory(), UsedMemoryNote: s.UsedMemoryNote(), Notes: capacityNotes(s),
	}
	c.Doubt, c.Indexes = doubtOf(s), s.Indexes
	verdict := summary.LoadVerdict{Loads: true}
	for _, source := range c.Sources {
		if source.Model.Name != "" && !slices.Contains(c.Models, source.Model) {
			c.Models = append(c.Models, source.Model)
		}
		next := summary.LoadVerdict{Loads: source.Loads, Reason: source.LoadReason}
		if source.Loads && source.Error != "" { // the archive around it proved damaged
			next = summary.LoadVerdict{Reason: source.Error}
		}
		if len(s.Sources) > 1 && next.Reason != "" {
			next.Reason = keyname.Display(source.Name) + ": " + next.Reason
		}
		verdict.Add(next)
	}
	c.Loads, c.LoadReason = verdict.Loads, verdict.Reason
	if options.Compare {
		if s.Releases == nil && c.Complete {
			return nil, ErrNoComparison
		}
		c.Releases = compareReleases(s, c.Models)
	}
	if c.Shards = []Shard{}; options.Shards > 0 {
		c.Sharding = newSharding(s, options.Shards, options.Top)
		if c.Shards = c.Even; c.KeysOutsideDB0 > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("The shards count %s outside database 0, which only a Valkey 9 cluster can hold.",
				units.Of(c.KeysOutsideDB0, "key")))
			if c.Loads && c.LoadReason == "" {
				c.LoadReason = "not into a Redis cluster, which has only database 0"
			}
		}
	}
	if c.Machine = newMachine(s, c.Sharding); c.Machine.allocatorNote != "" {
		c.Notes = append(c.Notes, c.Machine.allocatorNote)
	}
	return c, nil
}

func doubtOf(s *analyze.Summary) string {
	unsized := s.Unsized()
	switch {
	case unsized == "":
		return ""
	case s.Settings.Filter.IsZero() && s.UsedMemory() > 0:
		return unsized + " can take far more than the restore total counts, so the machine goes by the dump's used-mem."
	}
	return unsized + " can take far more than the restore total counts, and no used-mem stands in for them, so the machine may be too small."
}

func capacityNotes(s *analyze.Summary) []string {
	// Whether the dumps load is said by Loads and LoadReason, so the notes leave it out.
	loading := *s
	loading.Sources = slices.Clone(s.Sources)
	for i := range loading.Sources {
		loading.Sources[i].Loads = true
	}
	notes, t := wording.Notes(loading.SourceNotes()), &s.Totals
	notes.AddIf(t.Rough > 0, "Sizes marked ~ are rough: module data in %s (%s) counts as its size in the dump, and can take far more.",
		units.Of(t.Rough, "key"), units.Size(t.RoughMemory))
	notes.Add(s.IndexNote())
	notes.AddIf(t.Expired > 0, "The restore leaves out %s (%s) that had expired when the dump was saved.", units.Of(t.Expired, "key"), units.Size(t.ExpiredMemory))
	return notes
}
