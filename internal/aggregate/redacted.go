package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// RedactionNote explains made-up names.
func RedactionNote() string {
	return fmt.Sprintf("Names are redacted: * stands for text that fewer than %d keys share, and a number such as #3 tells keys and families apart.", SharedBy)
}

// redactedFamilies returns the families of a redacted summary, which are its
// shapes as they stand: made-up names must not be learned from.
func (s *Summary) redactedFamilies() *pattern.Families[FamilyStats] {
	families := pattern.NewTable[FamilyStats](pattern.Options{}).Families()
	families.Other, families.Bound, families.Exact = s.Shapes.Other, s.Shapes.Bound, s.Shapes.Other.Keys+s.Shapes.Bound == 0
	for _, row := range s.Shapes.Rows {
		families.Rows = append(families.Rows, pattern.Family[FamilyStats]{Pattern: string(row.Shape), Stats: row.Stats, Missed: row.Missed})
	}
	slices.SortStableFunc(families.Rows, func(a, b pattern.Family[FamilyStats]) int {
		return cmp.Or(cmp.Compare(b.Stats.Memory, a.Stats.Memory), cmp.Compare(a.Pattern, b.Pattern))
	})
	return families
}

// DropSerials takes the serial numbers off a redacted summary's made-up names, since #3 is another family in the next summary.
func (s *Summary) DropSerials() {
	if !s.Redacted {
		return
	}
	type row = pattern.Row[FamilyStats]
	for i := range s.Shapes.Rows {
		s.Shapes.Rows[i].Shape = keyname.Bytes(WithoutSerial(string(s.Shapes.Rows[i].Shape)))
	}
	s.Shapes.Rows = lists.Merge(s.Shapes.Rows, nil, func(r *row) keyname.Bytes { return r.Shape }, func(to, from *row) {
		to.Stats.Merge(&from.Stats)
		to.Missed += from.Missed
	})
	s.Deadlines = s.Deadlines.Regrouped(WithoutSerial)
	if s.Owners != nil {
		s.Owners.keep(0)
	}
	for i := range s.Sources {
		s.Sources[i].Sample = NameSample{}
	}
}

// comparableIfRedacted returns an error if redaction keeps two summaries from being added or compared.
func (s *Summary) comparableIfRedacted(other *Summary) error {
	f := &s.Settings.Filter
	if s != other && (s.Redacted != other.Redacted || s.Redacted && filters.QuotesNames(f)) {
		return fmt.Errorf("%s and %s cannot be matched up, since redaction has hidden names or filters; give the originals, "+wording.Say("and redact the result"),
			keyname.Display(s.Sources[0].Name), keyname.Display(other.Sources[0].Name))
	}
	return nil
}

// SharedBy is how many keys must share a segment, and all that is shown before it, for it to survive redaction.
const SharedBy = 50

// SerialMark stands between the stem of a made-up name and its number.
const SerialMark = "#"

// WithoutSerial returns the stem of a made-up name.
func WithoutSerial(name string) string {
	if stem, marked := strings.CutSuffix(strings.TrimRight(name, "0123456789"), SerialMark); marked && !strings.HasSuffix(name, SerialMark) {
		return stem
	}
	return name
}
