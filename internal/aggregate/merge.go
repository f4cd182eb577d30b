package aggregate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A Merger adds up the summaries of the shards of one snapshot. Package analyze says how exactly.
type Merger struct {
	// AllowDuplicates lets in sources that are certainly the same data.
	AllowDuplicates bool

	sum    *Summary
	owners slotOwners
	mixed  bool                                      // the summaries come from releases that shape names differently
	shapes *pattern.Table[FamilyStats, *FamilyStats] // from the second summary on
}

// Add adds a summary, which it takes over. An error means that the summary
// cannot be added to those before it, and leaves the Merger as it was.
func (m *Merger) Add(next *Summary) error {
	if m.sum == nil {
		m.sum = next
		return nil
	}
	m.sum.AdoptIfUnread(next)
	next.AdoptIfUnread(m.sum)
	if err := m.admit(next); err != nil {
		return err
	}
	next.DropSerials()
	if m.shapes == nil {
		m.owners.claim(m.sum)
		m.sum.DropSerials()
		m.sum.markSource()
		m.shapes = pattern.NewTable[FamilyStats](PatternOptions(&m.sum.Settings))
		m.shapes.Absorb(m.sum.Shapes)
	}
	m.owners.claim(next)
	next.markSource()
	m.shapes.Absorb(next.Shapes)
	if m.mixed = m.mixed || m.sum.Shapes.Version != next.Shapes.Version && min(m.sum.Totals.Keys, next.Totals.Keys) > 0; m.mixed {
		m.sum.dropUnsharedPrefixes()
		next.dropUnsharedPrefixes()
	}
	m.sum.add(next)
	return nil
}

// Summary returns the sum, or nil if nothing was added. Add nothing afterwards.
func (m *Merger) Summary() *Summary {
	if m.shapes != nil {
		m.sum.Shapes, m.shapes = m.shapes.Finish(), nil
		m.sum.Deadlines = m.sum.Deadlines.Regrouped(pattern.Learn(m.sum.Shapes).Of)
	}
	return m.sum
}

// AdoptIfUnread keeps an input that could not even be opened from clashing with the settings of others.
func (s *Summary) AdoptIfUnread(other *Summary) {
	if s.Unread() {
		s.Settings, s.Kept, s.Redacted = other.Settings, other.Kept, other.Redacted
		s.Owners = nil
		s.Prefixes = slices.Repeat([]Ranked{{Rows: []summary.NamedRow{}}}, len(other.Prefixes))
	}
}

func (m *Merger) admit(next *Summary) error {
	if err := cmp.Or(m.sum.Comparable(next), m.sum.sameOwners(next)); err != nil || m.AllowDuplicates {
		return err
	}
	for i := range m.sum.Sources {
		for j := range next.Sources {
			if err := m.sum.Sources[i].refuseDuplicate(&next.Sources[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Comparable returns an error if two summaries were made with different settings.
func (s *Summary) Comparable(other *Summary) error {
	if err := s.comparableIfRedacted(other); err != nil {
		return err
	}
	if fields := Differences(&s.Settings, &other.Settings); len(fields) > 0 {
		return fmt.Errorf("%s and %s were analyzed with a different %s; analyze their dumps with the same %s",
			keyname.Display(s.Sources[0].Name), keyname.Display(other.Sources[0].Name), wording.List(fields), wording.Say("settings"))
	}
	return nil
}

// markSource notes on each key which dump it is from, which goes without saying while there is only one.
func (s *Summary) markSource() {
	if len(s.Sources) != 1 {
		return
	}
	s.EachKey(func(k *summary.Key) { *k = FromSource(*k, s.Sources[0].Name) })
}

// EachKey visits every key that the summary names in full.
func (s *Summary) EachKey(visit func(*summary.Key)) {
	lists := [][]summary.Key{s.Hottest, s.Costliest, s.Coldest}
	for _, byType := range []map[string][]summary.Key{s.Top, s.Longest} {
		for _, list := range byType {
			lists = append(lists, list)
		}
	}
	for _, list := range lists {
		for i := range list {
			visit(&list[i])
		}
	}
	s.EachFamily(func(stats *FamilyStats) {
		for i := range stats.Flags {
			visit(&stats.Flags[i].Worst)
		}
	})
}

// EachFamily visits the figures of each shape, and then those of the folded rest.
func (s *Summary) EachFamily(visit func(*FamilyStats)) {
	for i := range s.Shapes.Rows {
		visit(&s.Shapes.Rows[i].Stats)
	}
	visit(&s.Shapes.Other)
}

func (s *Summary) add(next *Summary) {
	if s.Owners == nil && next.Owners != nil {
		s.Settings.Owners = next.Settings.Owners
	}
	s.Owners = addOwners(s, next)
	s.Releases, s.Deadlines = addReleases(s, next), addDeadlines(s, next)
	s.Tested = slices.DeleteFunc(s.Tested, func(rule string) bool { return !slices.Contains(next.Tested, rule) })
	s.Sources = append(s.Sources, next.Sources...)
	s.Totals.Add(&next.Totals)
	s.Oversize.add(next.Oversize)
	s.Encodings, s.Databases = MergeEncodings(s.Encodings, next.Encodings), MergeDatabases(s.Databases, next.Databases)
	memory.AddRestore(&s.Restore, next.Restore)
	s.Indexes, s.UnlistedIndexes = mergeIndexes(s.Indexes, next.Indexes), s.UnlistedIndexes || next.UnlistedIndexes

	s.SharedIntegers = s.SharedIntegers || next.SharedIntegers
	s.Kept = min(s.Kept, next.Kept)
	s.MergeKeys(next)

	d, more := &s.Distributions, &next.Distributions
	d.Memory, d.Elements, d.TTL = addHistograms(d.Memory, more.Memory), addHistograms(d.Elements, more.Elements), addHistograms(d.TTL, more.TTL)
	d.Idle, d.Freq = addHistograms(d.Idle, more.Idle), addHistograms(d.Freq, more.Freq)

	for depth := range s.Prefixes {
		s.Prefixes[depth] = s.Prefixes[depth].plus(next.Prefixes[depth])
	}
	s.Slots, s.Tags = s.Slots.Plus(next.Slots), s.Tags.plus(next.Tags)
}

// MergeKeys joins the lists of keys of another summary to its own, and ranks them anew.
func (s *Summary) MergeKeys(next *Summary) {
	s.Top, s.Longest = mergeByType(ByMemory, s.Kept, s.Top, next.Top), mergeByType(ByElements, s.Kept, s.Longest, next.Longest)
	s.Hottest = Ranking(ByFreq).Best(s.Kept, s.Hottest, next.Hottest)
	s.Costliest = Ranking(ByTraffic).Best(s.Kept, s.Costliest, next.Costliest)
	s.Coldest = Ranking(ByIdle).Best(s.Kept, s.Coldest, next.Coldest)
}

func mergeByType(rank Ranking, keep int, a, b map[string][]summary.Key) map[string][]summary.Key {
	merged := map[string][]summary.Key{}
	for _, lists := range []map[string][]summary.Key{a, b} {
		for typ, keys := range lists {
			merged[typ] = rank.Best(keep, merged[typ], keys)
		}
	}
	return merged
}

// MergeEncodings adds up two lists, in the order of type and encoding.
func MergeEncodings(a, b []summary.EncodingRow) []summary.EncodingRow {
	return lists.Merge(a, b, func(row *summary.EncodingRow) string { return row.Type + " " + row.Encoding.String() },
		func(to, from *summary.EncodingRow) { to.AddSums(&from.Sums) })
}

// MergeDatabases adds up two lists, in the order of their numbers.
func MergeDatabases(a, b []summary.DatabaseRow) []summary.DatabaseRow {
	return lists.Merge(a, b, func(row *summary.DatabaseRow) int { return row.DB }, func(to, from *summary.DatabaseRow) {
		to.Add(from.Tally)
		to.WithoutTTL += from.WithoutTTL
	})
}
