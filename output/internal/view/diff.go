package view

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/units"
)

// DiffHeadline sums up a comparison in a line.
func DiffHeadline(d *diff.Diff) string {
	before, after := &d.Old.Totals, &d.New.Totals
	if !d.Complete {
		return fmt.Sprintf("Read %s (%s) of OLD and %s (%s) of NEW; the overall change is unknown",
			units.Of(before.Keys, "key"), units.Size(before.Memory), units.Of(after.Keys, "key"), units.Size(after.Memory))
	}
	keys := units.Of(after.Keys, "key")
	if before.Keys != after.Keys {
		keys = CountChange(before.Keys, after.Keys) + " keys"
	}
	if d.RoughTypes != nil {
		return fmt.Sprintf("%s → %s (about %s, apart from what only one side could size)   %s", Memory(before.Memory, before.Rough > 0),
			Memory(after.Memory, after.Rough > 0), SignedSize(d.Totals.Growth), keys)
	}
	change := SignedSize(d.Totals.Growth)
	if before.Memory > 0 && d.Totals.Growth != 0 {
		change += fmt.Sprintf(", %+.1f%%", 100*float64(d.Totals.Growth)/float64(before.Memory))
	}
	return fmt.Sprintf("%s → %s (%s)   %s   %s → %s to restore", units.Size(before.Memory), units.Size(after.Memory), change,
		keys, units.Size(d.Old.RestoreBytes), units.Size(d.New.RestoreBytes))
}

// NotableKeys drops tiny keys that came or went: the biggest of a type can be tiny, and then only repeat their family.
func NotableKeys(keys []diff.KeyChange) []diff.KeyChange {
	return slices.DeleteFunc(slices.Clone(keys), func(row diff.KeyChange) bool {
		const slight = 4 << 10
		return row.Growth < slight && row.Growth > -slight && (row.Status == diff.StatusNew || row.Status == diff.StatusGone)
	})
}

// NotablePrefixes drops each deeper prefix of one key, which would only repeat that key.
func NotablePrefixes(prefixes []diff.PrefixChange) []diff.PrefixChange {
	return slices.DeleteFunc(slices.Clone(prefixes), func(row diff.PrefixChange) bool {
		single := func(keys *int64) bool { return keys == nil || *keys <= 1 }
		return row.Depth > 1 && single(row.KeysBefore) && single(row.KeysAfter)
	})
}

// ElementsChange writes the length of a key that both sides list.
func ElementsChange(row diff.KeyChange) string {
	if row.ElementsBefore > 0 && row.ElementsAfter > 0 {
		return CountChange(row.ElementsBefore, row.ElementsAfter)
	}
	return ""
}

// KeysChange writes the number of keys, if both sides know it.
func KeysChange(c diff.Change) string {
	if !c.Exact {
		return ""
	}
	return CountChange(*c.KeysBefore, *c.KeysAfter)
}

// Before writes what the older side knows of a row's memory.
func Before(c diff.Change) string { return sideMemory(c.MemoryBefore, c.BeforeAtLeast, c.BeforeAtMost) }

// After is [Before] for the newer side.
func After(c diff.Change) string { return sideMemory(c.MemoryAfter, c.AfterAtLeast, c.AfterAtMost) }

func sideMemory(memory *int64, atLeast, atMost int64) string {
	switch {
	case atMost > 0:
		return "at most " + units.Size(atMost)
	case memory != nil:
		return units.Size(*memory)
	case atLeast > 0:
		return "at least " + units.Size(atLeast)
	}
	return "unknown"
}

// Growth writes the change in a row's memory.
func Growth(c diff.Change) string {
	if !c.Exact {
		return SignedSize(c.Growth) + " or more"
	}
	return SignedSize(c.Growth)
}

// SameSizes reports whether a comparison found no figure that changed.
func SameSizes(d *diff.Diff) bool {
	changed := func(row diff.PatternChange) bool {
		return row.Growth != 0 || row.Exact && (*row.KeysBefore != *row.KeysAfter || row.WithoutTTLBefore != row.WithoutTTLAfter)
	}
	before, after := &d.Old.Totals, &d.New.Totals
	return d.Complete && before.Keys == after.Keys && before.Memory == after.Memory && before.WithoutTTLMemory == after.WithoutTTLMemory &&
		d.Old.RestoreBytes == d.New.RestoreBytes && len(d.Keys)+len(d.Prefixes) == 0 && !slices.ContainsFunc(d.Patterns, changed)
}

// SizesCaveat says what a comparison of sizes cannot show, or nothing if it went further.
func SizesCaveat(d *diff.Diff) string {
	switch {
	case !d.SizesOnly:
		return ""
	case SameSizes(d):
		return "No size changed, but values and deadlines were not compared: the data may still differ."
	}
	return "Only sizes were compared, not values or deadlines."
}
