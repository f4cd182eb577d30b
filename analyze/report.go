package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A Report is a [Summary] ranked, trimmed and judged, ready to be shown. Lists
// are largest first unless they say otherwise, with ties in the order of names.
type Report struct {
	Format   int               `json:"format"`
	Complete bool              `json:"complete"`
	Redacted bool              `json:"redacted,omitempty"`
	Sources  []summary.Source  `json:"sources"`          // in the order given
	Filter   string            `json:"filter,omitempty"` // what chose the keys
	Totals   summary.Totals    `json:"totals"`
	Capacity summary.Restore   `json:"capacity"`
	Usage    Usage             `json:"usage"`
	Findings []finding.Finding `json:"findings"` // most at stake first
	Notes    []string          `json:"notes"`    // what limits or explains the figures

	Types     []summary.TypeRow     `json:"types"`
	Encodings []summary.EncodingRow `json:"encodings"`
	Databases []summary.DatabaseRow `json:"databases"` // by number
	Patterns  []PatternRow          `json:"patterns"`
	Prefixes  []PrefixRow           `json:"prefixes"`
	Owners    []OwnerRow            `json:"owners,omitempty"` // with (other), (unknown) and (unowned) last
	Unowned   []UnownedRow          `json:"unowned_patterns,omitempty"`
	Indexes   []summary.Index       `json:"indexes,omitempty"`

	Biggest   []summary.Key            `json:"biggest"` // of any type
	Top       map[string][]summary.Key `json:"top"`
	Longest   map[string][]summary.Key `json:"longest"`
	Hottest   []summary.Key            `json:"hottest"`
	Costliest []summary.Key            `json:"costliest"` // by memory times hits
	Coldest   []summary.Key            `json:"coldest"`

	Distributions summary.Distributions `json:"distributions"`
	Expiry        []ExpiryPoint         `json:"expiry"` // soonest first
	Spikes        []finding.SpikeRow    `json:"expiry_spikes"`
	Slots         []summary.SlotRow     `json:"slots"`
	Tags          []TagRow              `json:"tags"`

	Summary  *Summary  `json:"summary,omitempty"`
	Families *Families `json:"-"`
}

// A PatternRow sums one family of keys.
type PatternRow struct {
	Pattern keyname.Text `json:"pattern"`
	summary.Tally
	WithoutTTL    int64            `json:"without_ttl"`
	AverageIdle   *int64           `json:"average_idle_s,omitempty"` // nil if unknown
	Types         map[string]int64 `json:"types"`                    // keys of each
	ModuleType    string           `json:"module_type,omitempty"`    // if all its module values have one
	AverageMemory int64            `json:"average_memory"`
	LargestKey    keyname.Text     `json:"largest_key"` // cut after 256 bytes
	LargestMemory int64            `json:"largest_memory"`
	summary.Contents
	Figures map[string]int64 `json:"figures,omitempty"` // further sums over its keys, by name
	Rough   bool             `json:"rough,omitempty"`   // it has module values, and some of their type have no model
	RowError
}

// A PrefixRow sums the keys that start alike.
type PrefixRow struct {
	Prefix keyname.Text `json:"prefix"`
	Depth  int          `json:"depth"`
	summary.Tally
	WithoutTTL  *int64 `json:"without_ttl,omitempty"` // nil if unknown
	AverageIdle *int64 `json:"average_idle_s,omitempty"`
	RowError
}

// A TagRow sums the keys of one hash tag.
type TagRow struct {
	Tag  keyname.Text `json:"tag"`
	Slot int          `json:"slot"` // Absent in the folded row
	summary.Tally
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
	summary.Tally
}

// NewReport ranks a summary, with top keys in each list. It fails if
// the summary kept fewer, so for more than 100 set Keep in its [Options].
func NewReport(s *Summary, top int) (*Report, error) {
	switch {
	case s == nil:
		return nil, errors.New("there is no summary to report on")
	case top < 0:
		return nil, fmt.Errorf("a list cannot have %d keys", top)
	case top > s.Kept && s.Totals.Keys > int64(s.Kept):
		return nil, fmt.Errorf("the saved report keeps %d keys in each list", s.Kept)
	}
	r := &Report{
		Format: aggregate.ReportFormat, Complete: s.Complete(), Redacted: s.Redacted, Sources: aggregate.SourcesOf(s),
		Filter: filters.Describe(&s.Settings.Filter), Totals: s.Totals, Capacity: s.Restore, Usage: usageOf(s, 0),
		Types: s.Types(), Encodings: slices.Clone(s.Encodings), Databases: s.Databases, Prefixes: prefixRows(s, max(top, aggregate.MinKept)),
		Biggest: s.Biggest(top), Top: heads(s.Top, top), Longest: heads(s.Longest, top),
		Hottest: lists.Head(s.Hottest, top), Costliest: lists.Head(s.Costliest, top), Coldest: lists.Head(s.Coldest, top),
		Distributions: s.Distributions, Expiry: expiryTimeline(s), Slots: s.Slots.Largest(min(top, aggregate.MinKept)), Tags: tagRows(s, top),
		Indexes: s.Indexes, Summary: s, Families: s.Families(),
	}
	slices.SortStableFunc(r.Encodings, func(a, b summary.EncodingRow) int { return cmp.Compare(b.Memory, a.Memory) })
	r.Patterns, r.Spikes = patternRows(s, r.Families), rules.ExpirySpikes(s)
	r.Owners, r.Unowned = ownerRows(s.Owners), unownedRows(s, r.Families, max(top, aggregate.MinKept))
	r.Findings, r.Notes = rules.Listed(s, r.Families), r.notes()
	return r, nil
}

func heads(all map[string][]summary.Key, n int) map[string][]summary.Key {
	trimmed := make(map[string][]summary.Key, len(all))
	for typ, keys := range all {
		trimmed[typ] = lists.Head(keys, n)
	}
	return trimmed
}

func patternRows(s *Summary, families *Families) []PatternRow {
	rows := make([]PatternRow, 0, len(families.Rows)+1)
	types, describer, knowsIdle := s.Types(), s.Describer(), s.KnowsFamilyIdle()
	add := func(name string, f *aggregate.FamilyStats, contents summary.Contents, bound RowError) {
		mayBeRough := func(t summary.TypeRow) bool { return t.Rough > 0 && (f.ModuleType == "" || f.ModuleType == t.Type) }
		row := PatternRow{
			Pattern: keyname.Text(name), Tally: f.Tally, WithoutTTL: f.WithoutTTL.Keys, Types: map[string]int64{}, ModuleType: f.ModuleType,
			AverageMemory: f.Average(), LargestKey: keyname.Text(f.LargestName), LargestMemory: f.LargestMemory, Contents: contents,
			Figures: rules.Figures(s, f), Rough: f.Types[parser.TypeModule] > 0 && slices.ContainsFunc(types, mayBeRough), RowError: bound,
		}
		if knowsIdle {
			row.AverageIdle = f.Idle.Average()
		}
		if len(f.LargestName) > aggregate.LongestExample {
			row.LargestKey = row.LargestKey[:aggregate.LongestExample] + "…"
		}
		for typ, keys := range f.Types {
			if keys > 0 {
				row.Types[parser.Type(typ).String()] = keys
			}
		}
		rows = append(rows, row)
	}
	for i := range families.Rows {
		family := &families.Rows[i]
		add(family.Pattern, &family.Stats, describer.Of(&family.Stats).Contents(), RowError{Error: family.Missed})
	}
	if families.Other.Keys > 0 {
		add(summary.OtherRow, &families.Other, summary.Contents{}, RowError{Folded: true, Error: families.Bound})
	}
	return rows
}

// prefixRows lists all kept prefixes of the first level, and n of each deeper one.
func prefixRows(s *Summary, n int) []PrefixRow {
	rows, folded := []PrefixRow{}, []PrefixRow{}
	for i, level := range s.Prefixes {
		if i > 0 {
			level = level.Trimmed(n)
		}
		prefixRow := func(name keyname.Bytes, tally summary.Tally, retention *summary.Retention, bound RowError) PrefixRow {
			row := PrefixRow{Prefix: keyname.Text(name), Depth: i + 1, Tally: tally, RowError: bound}
			if level.Retention != nil {
				row.WithoutTTL, row.AverageIdle = &retention.WithoutTTL, retention.Idle.Average()
			}
			return row
		}
		for _, row := range level.Rows {
			rows = append(rows, prefixRow(row.Name, row.Tally, &row.Retention, RowError{Error: row.Missed}))
		}
		if rest := level.Folded(); rest.Keys > 0 {
			folded = append(folded, prefixRow(summary.OtherRow, rest, level.FoldedRetention(), RowError{Folded: true, Error: level.Bound}))
		}
	}
	slices.SortFunc(rows, func(a, b PrefixRow) int {
		return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Prefix, b.Prefix))
	})
	return append(rows, folded...)
}

func tagRows(s *Summary, n int) []TagRow {
	rows, tags := []TagRow{}, s.Tags.Trimmed(n)
	for _, row := range tags.Rows {
		rows = append(rows, TagRow{keyname.Text(row.Name), aggregate.SlotOfTag(row.Name), row.Tally, RowError{Error: row.Missed}})
	}
	if rest := tags.Folded(); rest.Keys > 0 {
		rows = append(rows, TagRow{summary.OtherRow, summary.Absent, rest, RowError{Folded: true, Error: tags.Bound}})
	}
	return rows
}

func expiryTimeline(s *Summary) []ExpiryPoint {
	points, due := []ExpiryPoint{}, summary.Tally{}
	for _, bucket := range s.Distributions.TTL {
		if due.Add(bucket.Tally); bucket.Below != 0 {
			points = append(points, ExpiryPoint{bucket.Below, due})
		}
	}
	return points
}
