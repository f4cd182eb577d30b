package analyze

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

func (r *Report) notes() []string {
	s := r.Summary
	notes := wording.Notes(append(s.DumpNotes(), s.OwnerNotes()...))
	notes.AddIf(s.Totals.Rough > 0, "Sizes marked ~ are rough: for %s (%s) of a type with no memory model, the size in the dump stands in.",
		units.Of(s.Totals.Rough, "key"), units.Size(s.Totals.RoughMemory))
	notes.Add(s.IndexNote())
	overhead := uncountedClusterMode(s)
	notes.AddIf(overhead > 0, "The slots show a cluster, which the dump does not record, so keys are sized as on a standalone server. "+
		"Cluster mode adds about %s to the restore; a configuration with cluster-enabled yes has that counted.", units.Size(overhead))
	notes.Add(s.UsedMemoryNote())
	notes.AddIf(!r.Families.Exact, "Names take over %s shapes, so small families are folded into %s. Each of those, "+
		"and what any listed family missed, is at most %s.", units.Count(pattern.ExactShapes), summary.OtherRow, units.Size(r.Families.Bound))
	var missed int64
	for _, row := range r.Prefixes {
		if !row.Folded {
			missed = max(missed, row.Error)
		}
	}
	notes.AddIf(missed > 0, "There are too many prefixes to count each exactly: one marked + may hold up to %s more.", units.Size(missed))
	notes.Add(accessNote(s))
	return notes
}

func accessNote(s *Summary) string {
	freq, idle := s.Distributions.Freq, s.Distributions.Idle
	saturated := slices.IndexFunc(freq, func(b summary.Bucket) bool { return b.From == 255 && b.Keys > aggregate.MinKept })
	switch {
	case s.Totals.Keys == 0:
		return ""
	case s.SharedIntegers:
		return "Keys that hold the same small integer share one LFU counter or idle time, as on a server with no maxmemory, " +
			"so they are left out of hot and cold keys."
	case saturated >= 0:
		return fmt.Sprintf("The LFU counters of %s are at their ceiling, so the hottest cannot be told apart. Raise lfu-log-factor.",
			units.Of(freq[saturated].Keys, "key"))
	case len(freq) == 0 && len(idle) == 0:
		return "No LFU or LRU data: hot keys are recorded under maxmemory-policy allkeys-lfu or volatile-lfu, idle times under allkeys-lru or volatile-lru."
	case len(freq) == 0:
		return "No LFU data: hot keys are recorded under maxmemory-policy allkeys-lfu or volatile-lfu."
	case len(idle) == 0:
		return "No LRU data: idle times are recorded under maxmemory-policy allkeys-lru or volatile-lru."
	}
	return ""
}

// uncountedClusterMode returns the bytes that it would add to the dumps whose slots show a cluster, but whose first keys did not.
func uncountedClusterMode(s *Summary) (bytes int64) {
	for _, source := range s.Sources {
		if source.SomeSlots && !source.Model.Cluster && s.Settings.Sizing.Config == nil {
			whole := memory.ClusterOverhead(source.Model.Name, s.Totals.Keys, s.Restore.Parts.KeyNames, int64(len(s.Slots)))
			bytes += int64(float64(whole) * float64(source.Keys) / float64(max(s.Totals.Keys, 1)))
		}
	}
	return bytes
}
