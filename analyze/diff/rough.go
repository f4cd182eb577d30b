package diff

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A report that was saved before a module's type had a model counts its keys at
// their size in the dump. Against a side that sizes them, that is no growth.

// unsized is what one side has only rough figures for.
type unsized struct {
	types    []string
	lacking  int64           // bytes, going by the other side's average
	families map[string]bool // that have module values
}

func newUnsized(s, other *side) (u unsized) {
	if u.types, u.lacking = s.RoughAgainst(other.Summary); u.types == nil {
		return u
	}
	u.families = map[string]bool{summary.OtherRow: s.families.Other.Types[parser.TypeModule] > 0}
	for name, family := range s.byName {
		if family.Stats.Types[parser.TypeModule] > 0 {
			u.families[name] = true
		}
	}
	return u
}

func (u *unsized) hasType(name string) bool { return slices.Contains(u.types, name) }

// mayHavePrefix reports whether such keys can start with a prefix.
func (u *unsized) mayHavePrefix(prefix keyname.Text) bool {
	for family, has := range u.families {
		fixed := family
		if at := strings.IndexAny(family, `*{\`); at >= 0 {
			fixed = family[:at]
		}
		if has && (family == summary.OtherRow || globs.MayOverlap(fixed, string(prefix))) {
			return true
		}
	}
	return false
}

// withoutSizes leaves a change only what the numbers of keys show.
func (c *Change) withoutSizes(before, after bool) {
	if !before && !after || c.Status == StatusNew || c.Status == StatusGone {
		return
	}
	if before {
		c.MemoryBefore, c.BeforeAtLeast, c.BeforeAtMost = nil, 0, 0
	}
	if after {
		c.MemoryAfter, c.AfterAtLeast, c.AfterAtMost = nil, 0, 0
	}
	c.Growth, c.Exact, c.Status = 0, false, StatusUnknown
}

// discountRough takes out of the totals, families and types what only the sizing has changed.
func (d *Diff) discountRough(was, is *unsized) {
	types := slices.Concat(was.types, is.types)
	if len(types) == 0 {
		return
	}
	for i, row := range d.Patterns {
		d.Patterns[i].withoutSizes(was.families[string(row.Pattern)], is.families[string(row.Pattern)])
	}
	for i, row := range d.Types {
		d.Types[i].withoutSizes(was.hasType(row.Type), is.hasType(row.Type))
	}
	d.Patterns, d.Types, d.RoughTypes = growth.Sorted(d.Patterns), growth.Sorted(d.Types), types
	if d.Totals.Exact {
		d.Totals.Growth, d.Totals.Exact, d.Totals.Status = d.Totals.Growth-was.lacking+is.lacking, false, StatusUnknown
	}
}
