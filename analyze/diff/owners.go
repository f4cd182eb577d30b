package diff

import (
	"slices"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// An OwnerChange compares the keys of one owner.
type OwnerChange struct {
	Owner keyname.Text `json:"owner"`
	Change
	FromNames bool `json:"from_names,omitempty"`
	// Reassigned says that the two sides have different rules for it, so its growth is unknown.
	Reassigned bool `json:"reassigned,omitempty"`
}

// ownerChanges lists every owner that has keys on either side.
func ownerChanges(before, after *side, was, is *roughKeys) (rows []OwnerChange) {
	older, newer := before.Owners.ByName(), after.Owners.ByName()
	reassigned := owner.Reassigned(before.Settings.Owners, after.Settings.Owners)
	for _, name := range namesOfBoth(older, newer) {
		if older[name].Keys+newer[name].Keys == 0 {
			continue
		}
		row := OwnerChange{
			Owner: keyname.Text(name), Change: newChange(before.owner(older, name), after.owner(newer, name)),
			FromNames: older[name].FromNames || newer[name].FromNames, Reassigned: older != nil && newer != nil && reassigned(name),
		}
		if row.dropSizes(was.types != nil, is.types != nil); row.Reassigned {
			row.Growth, row.Exact, row.Status = 0, false, StatusUnknown
		}
		rows = append(rows, row)
	}
	return growth.Sorted(rows)
}

func (s *side) owner(rows map[string]aggregate.OwnerRow, name string) extent {
	if s.Owners == nil {
		return extent{missed: growth.Unbounded}
	}
	row, listed := rows[name]
	if !listed {
		row.Missed = s.Owners.Bound
	}
	return s.extent(row.Tally, row.Missed+s.Owners.Unknown.Memory)
}

func (d *Diff) ownerNotes() (notes []string) {
	for i, s := range []*side{d.before, d.after} {
		if d.Owners != nil && s.whole && !s.KnowsOwners() {
			notes = append(notes, [...]string{"OLD", "NEW"}[i]+" was analyzed without "+wording.Say("Settings.Owners")+", in whole or in part, so what each owner had there is unknown.")
		}
	}
	if changed := len(slices.DeleteFunc(slices.Clone(d.Owners), func(row OwnerChange) bool { return !row.Reassigned })); changed > 0 {
		notes = append(notes, "The owners file has changed, so the growth of "+units.Of(int64(changed), "owner")+
			" is unknown. To compare them too, give both dumps with one file.")
	}
	return notes
}

func (d *Diff) redactOwners() {
	for i, row := range d.Owners {
		if row.FromNames {
			d.Owners[i].Owner = keyname.Text(redact.Owner(i))
		}
	}
}
