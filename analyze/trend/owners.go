package trend

import (
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// keptOwners is how many owners of each input a History keeps, of those that come from key names.
const keptOwners = 1000

// An OwnerTrend is the growth of one owner's keys.
type OwnerTrend struct {
	Owner keyname.Text `json:"owner"`
	// BytesPerDay is nil if too few nights have the owner under its present rules.
	BytesPerDay   *int64 `json:"bytes_per_day,omitempty"`
	summary.Tally        // on the last night
	FromNames     bool   `json:"from_names,omitempty"`
}

// Bytes returns the growth in a day, or 0 if that is unknown.
func (o OwnerTrend) Bytes() int64 {
	if o.BytesPerDay == nil {
		return 0
	}
	return *o.BytesPerDay
}

// inputOwners is what is kept of the owners of one input.
type inputOwners struct {
	rules  int // the position in History.ownerRules
	rows   []ownerRow
	folded bool // rows is not the whole list
}

type ownerRow struct {
	name string
	summary.Tally
	fromNames bool
}

// keepOwners returns nil if the summary does not know them.
func (h *History) keepOwners(s *analyze.Summary) *inputOwners {
	if !s.KnowsOwners() {
		return nil
	}
	kept := &inputOwners{folded: s.Owners.Other.Keys > 0, rows: []ownerRow{{name: summary.Unowned, Tally: s.Owners.Unowned.Tally}}}
	if kept.rules = slices.IndexFunc(h.ownerRules, func(r summary.OwnerRules) bool { return slices.Equal(r, s.Settings.Owners) }); kept.rules < 0 {
		kept.rules, h.ownerRules = len(h.ownerRules), append(h.ownerRules, s.Settings.Owners)
	}
	for i, row := range s.Owners.Rows {
		if row.FromNames && (i >= keptOwners || row.Missed > row.Memory/100) {
			kept.folded = true
		} else {
			kept.rows = append(kept.rows, ownerRow{string(row.Name), row.Tally, row.FromNames})
		}
	}
	return kept
}

// nightOwners sums the owners of a night's inputs.
type nightOwners struct {
	rows   map[string]ownerRow // nil if an input does not know them
	rules  []int
	folded int            // inputs
	listed map[string]int // by how many of those
}

func (n night) owners() nightOwners {
	sum := nightOwners{rows: map[string]ownerRow{}, listed: map[string]int{}}
	for _, in := range n {
		if in.owners == nil {
			return nightOwners{}
		}
		if sum.rules = append(sum.rules, in.owners.rules); in.owners.folded {
			sum.folded++
		}
		for _, row := range in.owners.rows {
			row.Add(sum.rows[row.name].Tally)
			if sum.rows[row.name] = row; in.owners.folded {
				sum.listed[row.name]++
			}
		}
	}
	return sum
}

// knows is false for an owner that an input may have folded away.
func (o *nightOwners) knows(name string) bool { return o.rows != nil && o.listed[name] == o.folded }

// ownerTrends fits each owner of the last night to the nights on which the rules gave it the same keys.
func (h *History) ownerTrends(nights []night) (rows []OwnerTrend, notes []string) {
	if h.ownerRules == nil {
		return nil, nil
	}
	last := nights[len(nights)-1].owners()
	if last.rows == nil {
		return nil, []string{"The last night was saved without " + wording.Say("Settings.Owners") + ", so owners are not shown."}
	}
	var reassigned []func(string) bool
	for _, rules := range h.ownerRules {
		reassigned = append(reassigned, owner.Reassigned(rules, h.ownerRules[last.rules[0]]))
	}
	history, shortened := map[string]series{}, map[string]bool{}
	for _, n := range nights {
		o := n.owners()
		for name := range last.rows {
			if o.rows == nil || slices.ContainsFunc(o.rules, func(at int) bool { return reassigned[at](name) }) {
				shortened[name] = true
			} else if o.knows(name) {
				history[name] = append(history[name], Point{n.savedAt(), o.rows[name].Memory})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(last.rows)) {
		row := OwnerTrend{Owner: keyname.Text(name), Tally: last.rows[name].Tally, FromNames: last.rows[name].fromNames}
		if history[name].whyTooShort() == "" {
			row.BytesPerDay = new(rounded(history[name].fit().perDay))
		}
		if last.knows(name) && (row.Keys > 0 || row.Bytes() != 0) {
			rows = append(rows, row)
		}
	}
	if len(shortened) > 0 {
		notes = append(notes, "The growth of "+units.Of(int64(len(shortened)), "owner")+
			" leaves out the nights that were saved without "+wording.Say("Settings.Owners")+", or with a file that gave them other keys.")
	}
	return growth.Sorted(rows), notes
}
