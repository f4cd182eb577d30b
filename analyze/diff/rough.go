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

// roughKeys are those that only the other side has sized.
type roughKeys struct {
	types    []string
	lacking  int64           // bytes, going by the other side's average
	families map[string]bool // that have module values
}

func roughKeysOf(s, other *side) (r roughKeys) {
	if r.types, r.lacking = s.RoughAgainst(other.Summary); r.types == nil {
		return r
	}
	r.families = map[string]bool{summary.OtherRow: s.families.Other.Types[parser.TypeModule] > 0}
	for name, family := range s.byName {
		if family.Stats.Types[parser.TypeModule] > 0 {
			r.families[name] = true
		}
	}
	return r
}

// mayHavePrefix reports whether such keys can start with a prefix.
func (r *roughKeys) mayHavePrefix(prefix keyname.Text) bool {
	for family, has := range r.families {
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

// dropSizes makes the memory of either side unknown, and so the growth. A row that is new or gone stays so.
func (c *Change) dropSizes(before, after bool) {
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
func (d *Diff) discountRough(was, is *roughKeys) {
	types := slices.Concat(was.types, is.types)
	if len(types) == 0 {
		return
	}
	for i, row := range d.Patterns {
		d.Patterns[i].dropSizes(was.families[string(row.Pattern)], is.families[string(row.Pattern)])
	}
	for i, row := range d.Types {
		d.Types[i].dropSizes(slices.Contains(was.types, row.Type), slices.Contains(is.types, row.Type))
	}
	d.Patterns, d.Types, d.RoughTypes = growth.Sorted(d.Patterns), growth.Sorted(d.Types), types
	if d.Totals.Exact {
		d.Totals.Growth, d.Totals.Exact, d.Totals.Status = d.Totals.Growth-was.lacking+is.lacking, false, StatusUnknown
	}
}
