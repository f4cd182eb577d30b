package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/parser"
)

// ReportFormat is the version of the JSON form of a [Report].
const ReportFormat = 1

// OtherRow names the row of a table that sums what has no row of its own.
const OtherRow = "(other)"

// A Report is a [Summary] ranked, trimmed and judged, ready to be shown. Lists
// are largest first unless they say otherwise, with ties in the order of names.
type Report struct {
	Format   int            `json:"format"`
	Complete bool           `json:"complete"`
	Redacted bool           `json:"redacted,omitempty"`
	Sources  []Source       `json:"sources"`          // in the order given
	Filter   string         `json:"filter,omitempty"` // the flags that chose the keys
	Totals   Totals         `json:"totals"`
	Capacity memory.Restore `json:"capacity"`
	Findings []Finding      `json:"findings"` // most at stake first
	Notes    []string       `json:"notes"`    // what limits or explains the figures

	Types     []TypeRow     `json:"types"`
	Encodings []EncodingRow `json:"encodings"`
	Databases []DatabaseRow `json:"databases"` // by number
	Patterns  []PatternRow  `json:"patterns"`
	Prefixes  []PrefixRow   `json:"prefixes"`

	Biggest   []Key            `json:"biggest"` // of any type
	Top       map[string][]Key `json:"top"`
	Longest   map[string][]Key `json:"longest"`
	Hottest   []Key            `json:"hottest"`
	Costliest []Key            `json:"costliest"` // by memory times hits
	Coldest   []Key            `json:"coldest"`

	Distributions Distributions `json:"distributions"`
	Expiry        []ExpiryPoint `json:"expiry"` // soonest first
	Spikes        []SpikeRow    `json:"expiry_spikes"`
	Slots         []SlotRow     `json:"slots"`
	Tags          []TagRow      `json:"tags"`

	Summary  *Summary                       `json:"summary,omitempty"`
	Families *pattern.Families[FamilyStats] `json:"-"`
}

// A TypeRow sums the keys of one type.
type TypeRow struct {
	Type string `json:"type"`
	Sums
	AverageMemory   int64 `json:"average_memory"`
	AverageElements int64 `json:"average_elements"`
}

// A PatternRow sums one family of keys.
type PatternRow struct {
	Pattern keyname.Text `json:"pattern"`
	Tally
	WithoutTTL    int64            `json:"without_ttl"`
	Types         map[string]int64 `json:"types"` // keys of each
	AverageMemory int64            `json:"average_memory"`
	LargestKey    keyname.Text     `json:"largest_key"` // cut after 256 bytes
	LargestMemory int64            `json:"largest_memory"`
	RowError
}

// A PrefixRow sums the keys that start alike.
type PrefixRow struct {
	Prefix keyname.Text `json:"prefix"`
	Depth  int          `json:"depth"`
	Tally
	RowError
}

// A TagRow sums the keys of one hash tag.
type TagRow struct {
	Tag  keyname.Text `json:"tag"`
	Slot int          `json:"slot"` // Absent in the folded row
	Tally
	RowError
}

// RowError says how far a row may be from exact.
type RowError struct {
	Folded bool `json:"folded,omitempty"` // this is the OtherRow
	// Error is the most memory that the row may have missed or, in the folded
	// row, that any one name in it can have.
	Error int64 `json:"error,omitempty"`
}

// An ExpiryPoint says how much is due to expire within some time of the snapshot.
type ExpiryPoint struct {
	Within int64 `json:"within_s"`
	Tally
}

// NewReport ranks a summary, with top keys in each list.
func NewReport(s *Summary, top int) (*Report, error) {
	if top > s.Kept && s.Totals.Keys > int64(s.Kept) {
		return nil, fmt.Errorf("the saved report keeps %d keys in each list; for --top %d, give the dump instead", s.Kept, top)
	}
	r := &Report{
		Format: ReportFormat, Complete: s.Complete(), Redacted: s.Redacted,
		Filter: s.Settings.Filter.String(), Totals: s.Totals, Capacity: s.Restore,
		Types: s.Types(), Encodings: slices.Clone(s.Encodings), Databases: s.Databases, Prefixes: s.prefixRows(max(top, MinKept)),
		Biggest: s.Biggest(top), Top: heads(s.Top, top), Longest: heads(s.Longest, top),
		Hottest: head(s.Hottest, top), Costliest: head(s.Costliest, top), Coldest: head(s.Coldest, top),
		Distributions: s.Distributions, Expiry: s.expiryTimeline(), Slots: s.Slots.Largest(min(top, MinKept)), Tags: s.tagRows(top),
		Summary: s, Families: s.Families(),
	}
	for _, source := range s.Sources {
		r.Sources = append(r.Sources, source.Source)
	}
	slices.SortStableFunc(r.Encodings, func(a, b EncodingRow) int { return cmp.Compare(b.Memory, a.Memory) })
	r.Patterns, r.Spikes = patternRows(r.Families), s.expirySpikes()
	r.Findings, r.Notes = r.findings(), r.notes()
	return r, nil
}

// Types sums the keys of each type, largest first.
func (s *Summary) Types() []TypeRow {
	var rows []TypeRow
	for _, row := range s.Encodings {
		rows = append(rows, TypeRow{Type: row.Type, Sums: row.Sums})
	}
	rows = mergeRows(rows, nil, func(row *TypeRow) string { return row.Type }, func(to, from *TypeRow) { to.add(&from.Sums) })
	for i, row := range rows {
		rows[i].AverageMemory, rows[i].AverageElements = average(row.Memory, row.Keys), average(row.Elements, row.Keys)
	}
	slices.SortStableFunc(rows, func(a, b TypeRow) int { return cmp.Compare(b.Memory, a.Memory) })
	return rows
}

// Biggest returns the n keys of any type with the most memory.
func (s *Summary) Biggest(n int) []Key {
	var lists [][]Key
	for _, typ := range slices.Sorted(maps.Keys(s.Top)) {
		lists = append(lists, head(s.Top[typ], n))
	}
	return ranking(byMemory).best(n, lists...)
}

func average(sum, count int64) int64 { return (sum + count/2) / max(count, 1) }

func heads(lists map[string][]Key, n int) map[string][]Key {
	trimmed := make(map[string][]Key, len(lists))
	for typ, keys := range lists {
		trimmed[typ] = head(keys, n)
	}
	return trimmed
}

func patternRows(families *pattern.Families[FamilyStats]) []PatternRow {
	rows := make([]PatternRow, 0, len(families.Rows)+1)
	for i := range families.Rows {
		family := &families.Rows[i]
		rows = append(rows, family.Stats.row(family.Pattern, RowError{Error: family.Missed}))
	}
	if families.Other.Keys > 0 {
		rows = append(rows, families.Other.row(OtherRow, RowError{Folded: true, Error: families.Bound}))
	}
	return rows
}

func (f *FamilyStats) row(name string, bound RowError) PatternRow {
	row := PatternRow{
		Pattern: keyname.Text(name), Tally: f.Tally, WithoutTTL: f.WithoutTTL.Keys, Types: map[string]int64{},
		AverageMemory: average(f.Memory, f.Keys), LargestKey: keyname.Text(f.LargestName), LargestMemory: f.LargestMemory, RowError: bound,
	}
	if len(f.LargestName) > longestExample {
		row.LargestKey = row.LargestKey[:longestExample] + "…"
	}
	for typ, keys := range f.Types {
		if keys > 0 {
			row.Types[parser.Type(typ).String()] = keys
		}
	}
	return row
}

// prefixRows lists all kept prefixes of the first level, and n of each deeper one.
func (s *Summary) prefixRows(n int) []PrefixRow {
	rows, folded := []PrefixRow{}, []PrefixRow{}
	for i, level := range s.Prefixes {
		if i > 0 {
			level = level.Trimmed(n)
		}
		for _, row := range level.Rows {
			rows = append(rows, PrefixRow{keyname.Text(row.Name), i + 1, row.Tally, RowError{Error: row.Missed}})
		}
		if rest := level.Folded(); rest.Keys > 0 {
			folded = append(folded, PrefixRow{OtherRow, i + 1, rest, RowError{Folded: true, Error: level.Bound}})
		}
	}
	slices.SortFunc(rows, func(a, b PrefixRow) int {
		return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Prefix, b.Prefix))
	})
	return append(rows, folded...)
}

func (s *Summary) tagRows(n int) []TagRow {
	rows, tags := []TagRow{}, s.Tags.Trimmed(n)
	for _, row := range tags.Rows {
		rows = append(rows, TagRow{keyname.Text(row.Name), slotOfTag(row.Name), row.Tally, RowError{Error: row.Missed}})
	}
	if rest := tags.Folded(); rest.Keys > 0 {
		rows = append(rows, TagRow{OtherRow, Absent, rest, RowError{Folded: true, Error: tags.Bound}})
	}
	return rows
}

func slotOfTag(tag keyname.Bytes) int {
	slot, _ := keyname.Slot([]byte("{" + tag + "}"))
	return slot
}

func (s *Summary) expiryTimeline() []ExpiryPoint {
	points, due := []ExpiryPoint{}, Tally{}
	for _, bucket := range s.Distributions.TTL {
		if due.Add(bucket.Tally); bucket.Below != 0 {
			points = append(points, ExpiryPoint{bucket.Below, due})
		}
	}
	return points
}
