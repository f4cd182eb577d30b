package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/signs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// A Diff says what changed between two snapshots. Its lists have the largest
// growth first, and so the largest loss last.
type Diff struct {
	Complete bool `json:"complete"`
	// SizesOnly says that values and deadlines were not compared, so keys that read as the same may differ.
	SizesOnly bool   `json:"sizes_only"`
	Old       Side   `json:"old"`
	New       Side   `json:"new"`
	Reversed  bool   `json:"reversed,omitempty"` // Old was saved after New
	Redacted  bool   `json:"redacted,omitempty"`
	Filter    string `json:"filter,omitempty"`
	// LossUnknown says why [RuleLostKeys] could not be applied to every family, if so. The rule has then not passed.
	LossUnknown string `json:"loss_unknown,omitempty"`
	// RoughTypes have rough sizes on one side only. Rows with such keys have no growth, and that of Totals is an estimate.
	RoughTypes []string `json:"rough_types,omitempty"`

	Compared *Compared         `json:"compared,omitempty"` // unless SizesOnly
	Totals   Change            `json:"totals"`
	Findings []finding.Finding `json:"findings"`
	Notes    []string          `json:"notes"`

	Patterns []PatternChange `json:"patterns"` // every family
	Owners   []OwnerChange   `json:"owners,omitempty"`
	Types    []TypeChange    `json:"types"`    // every type
	Prefixes []PrefixChange  `json:"prefixes"` // those that changed most
	Keys     []KeyChange     `json:"keys"`     // those that changed most, of the biggest

	before, after *side
}

// A Side is one of the two snapshots.
type Side struct {
	Complete     bool             `json:"complete"`
	SavedAt      summary.Time     `json:"saved_at,omitempty"`
	Totals       summary.Totals   `json:"totals"`
	RestoreBytes int64            `json:"restore_bytes"`
	Sources      []summary.Source `json:"sources"`
}

// A PatternChange compares one family of keys.
type PatternChange struct {
	Pattern keyname.Text `json:"pattern"`
	Change
	WithoutTTLBefore int64 `json:"without_ttl_before"` // keys
	WithoutTTLAfter  int64 `json:"without_ttl_after"`
	LosingTTL        bool  `json:"losing_ttl,omitempty"`
	Loss             *Loss `json:"loss,omitempty"`
	*Counts                // unless only sizes were compared
	Folded           bool  `json:"folded,omitempty"` // this is the OtherRow
}

// A TypeChange compares the keys of one type.
type TypeChange struct {
	Type string `json:"type"`
	Change
}

// A side is a summary with its families named as the other side's are.
type side struct {
	*analyze.Summary
	whole       bool
	families    *pattern.Families[aggregate.FamilyStats]
	byName      map[string]*pattern.Family[aggregate.FamilyStats]
	ownFamilies func() *pattern.Families[aggregate.FamilyStats] // as it would name them alone
	describer   func() *aggregate.Describer
}

func newSide(s *analyze.Summary, families *pattern.Families[aggregate.FamilyStats]) *side {
	byName := make(map[string]*pattern.Family[aggregate.FamilyStats], len(families.Rows))
	for i := range families.Rows {
		byName[families.Rows[i].Pattern] = &families.Rows[i]
	}
	return &side{s, s.Complete(), families, byName, sync.OnceValue(s.Families), sync.OnceValue(s.Describer)}
}

func (s *side) extent(counted summary.Tally, missed int64) extent {
	if !s.whole {
		missed = growth.Unbounded
	}
	return extent{counted, missed}
}

func (s *side) describe() Side {
	return Side{s.whole, s.SavedAt(), s.Totals, s.Restore.Bytes, aggregate.SourcesOf(s.Summary)}
}

// New compares two summaries, and lists up to top keys. It fails if they were made with different settings.
func New(older, newer *analyze.Summary, top int) (*Diff, error) {
	older.AdoptIfUnread(newer)
	newer.AdoptIfUnread(older)
	if err := older.Comparable(newer); err != nil {
		return nil, err
	}
	older.DropSerials()
	newer.DropSerials()
	aligned := pattern.Align(newer.Shapes, older.Shapes)
	after, before := newSide(newer, aligned[0]), newSide(older, aligned[1])
	losses := &lossFinder{before, after, after.KnowsTimeLeft()}
	d := &Diff{
		Complete: before.whole && after.whole, Old: before.describe(), New: after.describe(), Filter: filters.Describe(&older.Settings.Filter),
		Totals:   newChange(before.extent(older.Tally(), 0), after.extent(newer.Tally(), 0)),
		Patterns: patternChanges(before, after, losses), Types: typeChanges(before, after), Keys: []KeyChange{},
		SizesOnly: true, Redacted: older.Redacted, LossUnknown: losses.unknown(), before: before, after: after,
	}
	d.Reversed = d.New.SavedAt != 0 && d.Old.SavedAt > d.New.SavedAt
	was, is := roughKeysOf(before, after), roughKeysOf(after, before)
	d.discountRough(&was, &is)
	d.Owners = ownerChanges(before, after, &was, &is)
	sized := slices.DeleteFunc(prefixChanges(before, after), func(row PrefixChange) bool { return was.mayHavePrefix(row.Prefix) || is.mayHavePrefix(row.Prefix) })
	prefixes, _ := growth.Largest(sized, max(top, aggregate.MinKept))
	d.Prefixes = growth.Sorted(prefixes)
	if !d.Redacted {
		sized := slices.DeleteFunc(keyChanges(before, after), func(row KeyChange) bool { return slices.Contains(d.RoughTypes, row.Type) })
		keys, _ := growth.Largest(sized, top)
		d.Keys = growth.Sorted(keys)
	}
	d.Findings, d.Notes = d.findings(), d.notes()
	return d, nil
}

// namesOfBoth returns the keys of two maps, in order.
func namesOfBoth[Name cmp.Ordered, Value any](a, b map[Name]Value) []Name {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}

func patternChanges(before, after *side, losses *lossFinder) []PatternChange {
	rows, elapsed := []PatternChange{}, losses.elapsed()
	for _, name := range namesOfBoth(before.byName, after.byName) {
		was, wasWithoutTTL := before.family(name)
		is, isWithoutTTL := after.family(name)
		rows = append(rows, PatternChange{
			Pattern: keyname.Text(name), Change: newChange(was, is), WithoutTTLBefore: wasWithoutTTL, WithoutTTLAfter: isWithoutTTL,
			LosingTTL: before.whole && after.whole && signs.LosingTTL(name, was.Keys, wasWithoutTTL, is.Keys, isWithoutTTL) != "",
			Loss:      losses.find(name, elapsed),
		})
	}
	if before.families.Other.Keys+after.families.Other.Keys > 0 {
		rows = append(rows, otherRow(before, after))
	}
	return growth.Sorted(rows)
}

func otherRow(before, after *side) PatternChange {
	was, is := &before.families.Other, &after.families.Other
	return PatternChange{
		Pattern: summary.OtherRow, Change: newChange(before.extent(was.Tally, 0), after.extent(is.Tally, 0)),
		WithoutTTLBefore: was.WithoutTTL.Keys, WithoutTTLAfter: is.WithoutTTL.Keys, Folded: true,
	}
}

func (s *side) family(name string) (all extent, withoutTTL int64) {
	if family := s.byName[name]; family != nil {
		return s.extent(family.Stats.Tally, family.Missed), family.Stats.WithoutTTL.Keys
	}
	// It may be among the folded shapes, as many of them if it has an id, or inside a wider family.
	most := s.families.Other.Memory
	if !strings.Contains(name, "*") {
		most = min(most, s.families.Bound)
	}
	if s.Shapes.TakenBound > 0 && s.ownFamilies().Of(name) != name {
		most += s.Shapes.TakenBound
	}
	return s.extent(summary.Tally{}, most), 0
}

func typeChanges(before, after *side) []TypeChange {
	rows, was, is := []TypeChange{}, before.byType(), after.byType()
	for _, typ := range namesOfBoth(was, is) {
		rows = append(rows, TypeChange{typ, newChange(before.extent(was[typ], 0), after.extent(is[typ], 0))})
	}
	return growth.Sorted(rows)
}

func (s *side) byType() map[string]summary.Tally {
	tallies := map[string]summary.Tally{}
	for _, row := range s.Types() {
		tallies[row.Type] = row.Tally
	}
	return tallies
}
