package aggregate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

// A validator checks what the code that uses a Summary takes for granted. Its
// messages name no key, since they may be shown with names redacted.
type validator struct {
	*Summary
	part string
	err  error
}

func (v *validator) require(holds bool, otherwise string) {
	if !holds && v.err == nil {
		v.err = fmt.Errorf("in the summary's %s, %s", v.part, otherwise)
	}
}

func (v *validator) upTo(most int64, figures ...int64) {
	for _, figure := range figures {
		v.require(figure >= 0 && figure <= most, "a figure is out of range")
	}
}

func (v *validator) within(part, whole summary.Tally) {
	v.upTo(whole.Keys, part.Keys)
	v.upTo(whole.Memory, part.Memory)
	v.require(part.Keys > 0 || part.Memory == 0, "memory is held by no key")
}

// rest returns what rows leave of a whole, which they must not exceed.
func rest[Row any](v *validator, whole summary.Tally, rows []Row, tally func(*Row) summary.Tally) summary.Tally {
	for i := range rows {
		row := tally(&rows[i])
		v.within(row, whole)
		whole = whole.Less(row)
	}
	return whole
}

func (v *validator) addsUp(rest summary.Tally) {
	v.require(rest == summary.Tally{}, "the rows do not add up")
}

// ascending requires rows that are in order of a figure, with no two alike.
func ascending[Row any, ID cmp.Ordered](v *validator, rows []Row, id func(*Row) ID) {
	for i := 1; i < len(rows); i++ {
		v.require(id(&rows[i-1]) < id(&rows[i]), "a row is repeated or out of order")
	}
}

// plain requires text that can be shown as it is.
func (v *validator) plain(texts ...string) {
	for _, text := range texts {
		v.require(keyname.Printable(text) == text, "a text holds control characters")
	}
}

func (v *validator) present(lists ...bool) {
	v.require(!slices.Contains(lists, false), "a list is missing")
}
