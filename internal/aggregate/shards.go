package aggregate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A Copy is a dump that seems to hold the same data as an earlier one.
type Copy struct {
	*SourceSummary
	Evidence string // a sentence without its full stop
}

// Copies returns the dumps that share most key names with an earlier one, or
// that hold the same cluster slots.
func Copies(sources []SourceSummary) (copies []Copy) {
	const verdict = "so these totals probably count the same data twice"
	for i := range sources {
		later, evidence := &sources[i], ""
		if later.SameSlotsAs != "" {
			evidence = fmt.Sprintf("%s and %s hold the same cluster slots, %s", wording.Mention(later.SameSlotsAs), wording.Mention(later.Name), verdict)
		}
		for _, earlier := range sources[:i] {
			if share := later.Sample.Shared(earlier.Sample); share > 0.5 {
				evidence = fmt.Sprintf("%s and %s share about %.0f%% of their key names, %s", wording.Mention(earlier.Name), wording.Mention(later.Name), 100*share, verdict)
				break
			}
		}
		if evidence != "" {
			copies = append(copies, Copy{later, evidence})
		}
	}
	return copies
}

// IsCluster reports whether any dump shows that it is of a cluster node, or is sized as one.
func (s *Summary) IsCluster() bool {
	return slices.ContainsFunc(s.Sources, func(s SourceSummary) bool { return s.Cluster || s.Model.Cluster || s.SomeSlots })
}

// slotOwners names, for each slot, a cluster node's dump that has keys in it.
type slotOwners []string

// claim marks the dump of a cluster node if an earlier one has keys in the same
// slots. That finds a second copy of a cache, whose names may all have changed.
func (o *slotOwners) claim(s *Summary) {
	const mostMigrating = 8 // slots, whose keys two nodes share
	source := &s.Sources[0]
	if len(s.Sources) > 1 {
		return
	}
	if source.SomeSlots = s.slotGaps() != nil; !source.Cluster && !source.SomeSlots {
		return
	}
	if *o == nil {
		*o = make(slotOwners, keyname.Slots)
	}
	shared := 0
	for _, row := range s.Slots {
		if owner := &(*o)[row.Slot]; *owner == "" {
			*owner = source.Name
		} else if shared++; shared == mostMigrating+1 {
			source.SameSlotsAs = *owner
		}
	}
}

// gaps returns the runs of empty slots that are too long to be chance. Names
// hash evenly, so a whole cluster has none, and nor has a standalone server.
func (s Slots) gaps() (gaps []summary.SlotRange) {
	// A run of n empty slots has a chance of e to the power of -n*perSlot. The bar is far higher than
	// chance needs, since CRC-16 leaves wide gaps between a few hundred names that are numbered in order.
	const certain, likely = 50, 20
	perSlot := -math.Log1p(-float64(len(s)) / keyname.Slots)
	longest, first := 0, 0
	for _, row := range append(slices.Clip(s), summary.SlotRow{Slot: keyname.Slots}) {
		if empty := row.Slot - first; float64(empty)*perSlot >= likely {
			gaps, longest = append(gaps, summary.SlotRange{First: first, Last: row.Slot - 1}), max(longest, empty)
		}
		first = row.Slot + 1
	}
	if longest == 0 || float64(longest)*perSlot < certain {
		return nil
	}
	return gaps
}

// slotGaps leaves out the gaps that a filter by slot makes, or the numbering of a standalone server's names.
func (s *Summary) slotGaps() []summary.SlotRange {
	if len(s.Settings.Filter.Slots) > 0 {
		return nil
	}
	if len(s.Sources) == 1 && !s.Sources[0].Cluster && !s.Slots.AreOfOneNode() {
		return nil
	}
	return s.Slots.gaps()
}

// AreOfOneNode reports whether the slots that a dump uses show it to be of a node of a larger cluster.
func (s Slots) AreOfOneNode() bool {
	// A node's names can fall in any of its slots. Those that can reach far fewer say nothing of where it ends.
	covered := s.Covered()
	return covered < keyname.Slots && 3*s.reach() >= 2*covered
}

// Covered returns how many slots lie outside the gaps.
func (s Slots) Covered() int {
	covered := keyname.Slots
	for _, gap := range s.gaps() {
		covered -= gap.Last - gap.First + 1
	}
	return covered
}

// reach returns how many slots the XORs of these give. CRC-16 is linear, so names that
// differ only in a few digits keep to such a set, which may lie all in one half of the slots.
func (s Slots) reach() int {
	var basis []int
	for _, row := range s {
		rest := row.Slot ^ s[0].Slot
		for _, vector := range basis {
			rest = min(rest, rest^vector)
		}
		if rest != 0 {
			basis = append(basis, rest)
		}
	}
	return 1 << len(basis)
}

// MissingSlots describes the cluster slots that are in no dump, or returns "".
// They are expected only if the summary is of one dump that was named by itself.
func (s *Summary) MissingSlots() (evidence string, expected bool) {
	const shown = 3
	gaps := s.slotGaps()
	if gaps == nil || !s.Complete() { // damage explains any gap
		return "", false
	}
	var ranges []string
	missing := 0
	for _, gap := range gaps {
		ranges, missing = append(ranges, fmt.Sprint(gap.First, " to ", gap.Last)), missing+gap.Last-gap.First+1
	}
	list := strings.Join(lists.Head(ranges, shown), ", ")
	if len(ranges) > shown {
		list += " and " + units.Of(int64(len(ranges)-shown), "more range")
	}
	share := units.Percent(int64(missing), keyname.Slots)
	if len(s.Sources) == 1 && !s.Sources[0].InFolder {
		return fmt.Sprintf("the dump is one shard of a cluster: it has no key in slots %s (%s of all)", list, share), true
	}
	return fmt.Sprintf("no dump has a key in slots %s (%s of all), so a shard of the cluster is missing", list, share), false
}

// LongestBackup is how long the shards of one backup may take to save, one after another.
const LongestBackup = 6 * time.Hour

// Stale returns the dumps that were saved more than some time before the newest, the oldest first.
func (s *Summary) Stale(limit time.Duration) (stale []StaleDump) {
	if len(s.Sources) == 0 {
		return nil
	}
	newest := slices.MaxFunc(s.Sources, func(a, b SourceSummary) int { return cmp.Compare(a.SavedAt, b.SavedAt) })
	for _, source := range s.Sources {
		if behind := int64(newest.SavedAt - source.SavedAt); source.SavedAt != 0 && behind > int64(limit/time.Second) {
			evidence := fmt.Sprintf("%s was saved %s before %s, so it may be stale", keyname.Display(source.Name), units.Span(behind), keyname.Display(newest.Name))
			stale = append(stale, StaleDump{source.Name, source.SavedAt, behind, evidence})
		}
	}
	slices.SortStableFunc(stale, func(a, b StaleDump) int { return cmp.Compare(b.Behind, a.Behind) })
	return stale
}

// A StaleDump is one that the others of its snapshot have left behind.
type StaleDump struct {
	Name     string
	SavedAt  summary.Time
	Behind   int64  // seconds
	Evidence string // a sentence without its full stop
}

// ShardWarnings say that a shard is there twice, or not at all.
func (s *Summary) ShardWarnings() []string {
	warnings := []string{}
	for _, c := range lists.Head(Copies(s.Sources), 1) {
		warnings = append(warnings, "Warning: "+c.Evidence+".")
	}
	if evidence, expected := s.MissingSlots(); evidence != "" && !expected {
		warnings = append(warnings, "Warning: "+evidence+".")
	}
	return warnings
}
