package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/wording"
)

// maxDepth is the most levels of prefixes that can be counted.
const maxDepth = 32

// CheckSettings returns an error for a setting that makes no sense.
func CheckSettings(s *summary.Settings) error {
	switch {
	case s.Depth < 0 || s.Depth > maxDepth:
		return fmt.Errorf(wording.Say("Settings.Depth")+" must be from 0 to %d", maxDepth)
	case s.Separator == "" && s.Depth > 0, slices.Contains(s.MoreSeparators, ""):
		return errors.New(wording.Say("Settings.Separator") + " cannot be empty")
	case len(s.Filter.Owners) > 0 && s.Owners == nil:
		return errors.New(wording.Say("Filter.Owners") + " needs " + wording.Say("rules in Settings.Owners"))
	}
	return cmp.Or(filters.Validate(&s.Filter), owner.Validate(s.Owners))
}

// IsBig reports whether a key is over MaxKeyMemory or is a collection over MaxElements.
func IsBig(s *summary.Settings, k *summary.Key) bool {
	return over(k.Memory, s.MaxKeyMemory) || over(k.Elements, s.MaxElements) && CollectionLength(k) != summary.Absent
}

func over(value, limit int64) bool { return value > limit && limit > 0 }

// Differences returns the names of the fields in which two settings differ.
func Differences(s, other *summary.Settings) (fields []string) {
	fields = filters.Differences(&s.Filter, &other.Filter)
	// Unless they choose the keys, the owners may change from one night to the next.
	if chosen := s.Filter.Owners; chosen != nil && !slices.Contains(fields, "Filter.Owners") && slices.ContainsFunc(chosen, owner.Reassigned(s.Owners, other.Owners)) {
		fields = append(fields, "Filter.Owners")
	}
	for _, setting := range []struct {
		field string
		same  bool
	}{
		{"Sizing.Target", s.Sizing.Target == other.Sizing.Target},
		{"Sizing.Config", reflect.DeepEqual(s.Sizing.Config, other.Sizing.Config)},
		{"Sizing.Allocator", (s.Sizing.Allocator == summary.SystemJemalloc) == (other.Sizing.Allocator == summary.SystemJemalloc)},
		{"Settings.Separator", lists.SameSet(SeparatorsOf(s), SeparatorsOf(other))},
		{"Settings.Depth", s.Depth == other.Depth},
		{"Settings.Patterns", slices.Equal(s.Patterns, other.Patterns)},
		{"Settings.MaxKeyMemory", s.MaxKeyMemory == other.MaxKeyMemory},
		{"Settings.MaxElements", s.MaxElements == other.MaxElements},
	} {
		if !setting.same {
			fields = append(fields, setting.field)
		}
	}
	return fields
}

// PatternOptions returns the options for naming families under these settings.
func PatternOptions(s *summary.Settings) pattern.Options {
	return pattern.Options{Globs: s.Patterns}
}
