package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// ExactOwners is how many owners that come from key names are counted exactly.
// Those that the rules spell out always are.
const ExactOwners = 10_000

// An OwnerRow sums the keys of one owner. Its true memory is at most Missed bytes more.
type OwnerRow struct {
	Name keyname.Bytes `json:"name"`
	summary.OwnerSums
	Missed    int64 `json:"missed,omitempty"`
	FromNames bool  `json:"from_names,omitempty"` // no rule spells it out
}

// Owners split a summary's totals and its restore by Settings.Owners.
type Owners struct {
	Rows    []OwnerRow        `json:"owners"` // largest first; an owner that the rules spell out has one even without keys
	Unowned summary.OwnerSums `json:"unowned"`
	Other   summary.OwnerSums `json:"other,omitzero"`   // of the owners that have no row
	Bound   int64             `json:"bound,omitempty"`  // the most memory that one of those can have
	Unknown summary.OwnerSums `json:"unknown,omitzero"` // of reports that were saved without owners
}

// KnowsOwners reports whether every key was given to an owner, or found to have none.
func (s *Summary) KnowsOwners() bool { return s.Owners != nil && s.Owners.Unknown.Keys == 0 }

// ByName returns the row of each owner that has one, [summary.Unowned] included. It returns nil for nil.
func (o *Owners) ByName() map[string]OwnerRow {
	if o == nil {
		return nil
	}
	rows := map[string]OwnerRow{summary.Unowned: {Name: summary.Unowned, OwnerSums: o.Unowned}}
	for _, row := range o.Rows {
		rows[string(row.Name)] = row
	}
	return rows
}

// Trim sorts the rows. It folds those from key names that are past the limit, or that may have missed more than they hold.
func (o *Owners) Trim() {
	slices.SortFunc(o.Rows, func(a, b OwnerRow) int { return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Name, b.Name)) })
	o.keep(ExactOwners)
}

// keep folds all but so many of the rows that come from key names.
func (o *Owners) keep(fromNames int) {
	o.Rows = slices.DeleteFunc(o.Rows, func(row OwnerRow) bool {
		if !row.FromNames {
			return false
		} else if fromNames--; fromNames >= 0 && row.Missed <= row.Memory {
			return false
		}
		o.Other.AddSums(&row.OwnerSums)
		o.Bound = max(o.Bound, row.Memory+row.Missed)
		return true
	})
}

// addOwners adds those of two summaries with the same rules, or of which one has none.
func addOwners(a, b *Summary) *Owners {
	if a.Owners == nil && b.Owners == nil {
		return nil
	}
	sum := &Owners{}
	for _, s := range []*Summary{a, b} {
		o := s.Owners
		if o == nil {
			o = &Owners{Unknown: summary.OwnerSums{Tally: s.Tally(), RestoreBytes: s.Restore.Bytes, WithoutTTL: s.Totals.WithoutTTL}}
		}
		// An owner that one list lacks may have had up to its bound there.
		for _, row := range o.Rows {
			row.Missed -= o.Bound
			sum.Rows = append(sum.Rows, row)
		}
		sum.Bound += o.Bound
		sum.Unowned.AddSums(&o.Unowned)
		sum.Other.AddSums(&o.Other)
		sum.Unknown.AddSums(&o.Unknown)
	}
	sum.Rows = lists.Merge(sum.Rows, nil, func(row *OwnerRow) keyname.Bytes { return row.Name }, func(to, from *OwnerRow) {
		to.AddSums(&from.OwnerSums)
		to.Missed += from.Missed
	})
	for i := range sum.Rows {
		if row := &sum.Rows[i]; row.FromNames {
			row.Missed += sum.Bound
		} else {
			row.Missed = 0
		}
	}
	sum.Trim()
	return sum
}

// sameOwners returns an error if two shards were split among owners by different rules.
func (s *Summary) sameOwners(other *Summary) error {
	if s.Owners != nil && other.Owners != nil && !slices.Equal(s.Settings.Owners, other.Settings.Owners) {
		return fmt.Errorf("%s and %s were analyzed with different "+wording.Say("Settings.Owners lists")+", so their owners cannot be added up; analyze their dumps with the same file",
			keyname.Display(s.Sources[0].Name), keyname.Display(other.Sources[0].Name))
	}
	return nil
}

// OwnerNotes say how far the owners' figures may be from exact.
func (s *Summary) OwnerNotes() (notes []string) {
	o := s.Owners
	if o == nil {
		return nil
	}
	var keyless []string
	for _, row := range o.Rows {
		if row.Keys == 0 {
			keyless = append(keyless, keyname.Printable(string(row.Name)))
		}
	}
	if more := int64(len(keyless) - 5); more > 1 {
		keyless = append(keyless[:5], units.Of(more, "more owner"))
	}
	if keyless != nil && s.KnowsOwners() && s.Complete() && s.Settings.Filter.IsZero() {
		notes = append(notes, "No key belongs to "+strings.Join(keyless, ", ")+". In the owners file, the first line that matches a key wins.")
	}
	if o.Unknown.Keys > 0 {
		notes = append(notes, fmt.Sprintf("The owners of %s (%s) are %s, since a report was saved without "+wording.Say("Settings.Owners")+". Any owner may have more than is shown.",
			units.Of(o.Unknown.Keys, "key"), units.Size(o.Unknown.Memory), summary.UnknownOwner))
	}
	if o.Other.Keys > 0 {
		why := "There are over " + units.Count(ExactOwners) + " owners, so small ones"
		if s.Redacted {
			why = "Some owners that come from key names"
		}
		notes = append(notes, fmt.Sprintf("%s are folded into %s. Each of those, and what any owner marked + missed, is at most %s.",
			why, summary.OtherRow, units.Size(o.Bound)))
	}
	return notes
}

func (v *validator) owners() {
	o := v.Owners
	if o == nil {
		return
	}
	v.present(v.Settings.Owners != nil, o.Rows != nil)
	v.upTo(mostInReport, o.Bound)
	rows := append(slices.Clip(o.Rows), OwnerRow{OwnerSums: o.Unowned}, OwnerRow{OwnerSums: o.Other}, OwnerRow{OwnerSums: o.Unknown})
	restore, lasting := v.Restore.Bytes, v.Totals.WithoutTTL
	v.addsUp(rest(v, v.Tally(), rows, func(row *OwnerRow) summary.Tally {
		v.upTo(restore, row.RestoreBytes)
		v.upTo(row.Keys, row.WithoutTTL)
		v.upTo(mostInReport, row.Missed)
		restore, lasting = restore-row.RestoreBytes, lasting-row.WithoutTTL
		return row.Tally
	}))
	v.addsUp(summary.Tally{Keys: lasting, Memory: restore})
	v.require(len(o.ByName()) == len(o.Rows)+1, "a row is repeated")
	v.require(slices.IsSortedFunc(o.Rows, func(a, b OwnerRow) int { return cmp.Compare(b.Memory, a.Memory) }), "a list is out of order")
	unowned := o.Unowned.Tally
	v.EachFamily(func(f *FamilyStats) {
		v.within(f.Unowned, f.Tally)
		unowned = unowned.Less(f.Unowned)
	})
	v.addsUp(unowned)
}
