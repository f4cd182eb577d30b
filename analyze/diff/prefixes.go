package diff

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// A PrefixChange compares the keys that start alike.
type PrefixChange struct {
	Prefix keyname.Text `json:"prefix"`
	Depth  int          `json:"depth"`
	Change
}

func prefixChanges(before, after *side) (rows []PrefixChange) {
	was, is := before.prefixes(), after.prefixes()
	for _, name := range namesOfBoth(was.listed, is.listed) {
		if before.Shapes.Version != after.Shapes.Version && !was.separators.InEveryVersion(name) {
			continue
		}
		depth := max(len(was.separators.Prefixes(name)), 1)
		rows = append(rows, PrefixChange{keyname.Text(name), depth, newChange(was.extentOf(name), is.extentOf(name))})
	}
	return rows
}

type prefixIndex struct {
	*side
	separators aggregate.Separators
	listed     map[string]extent
	unlisted   []int64 // by level, the most that a prefix with no row can hold
}

func (s *side) prefixes() *prefixIndex {
	x := &prefixIndex{side: s, separators: aggregate.SeparatorsOf(&s.Settings), listed: map[string]extent{}}
	for _, level := range s.Prefixes {
		folded := level.Folded().Memory
		for _, row := range level.Rows {
			x.listed[string(row.Name)] = s.extent(row.Tally, min(row.Missed, folded))
		}
		x.unlisted = append(x.unlisted, min(level.Bound, folded))
	}
	return x
}

// extentOf bounds an unlisted prefix by its level and by each prefix above it.
func (x *prefixIndex) extentOf(prefix string) extent {
	if known, listed := x.listed[prefix]; listed {
		return known
	}
	most, above := int64(growth.Unbounded), x.separators.Prefixes(prefix)
	if above == nil {
		above = []string{prefix} // of names with no separator
	}
	for level, name := range lists.Head(above, len(x.unlisted)) {
		bound := cmp.Or(x.listed[name], extent{missed: x.unlisted[level]})
		most = min(most, bound.Memory+bound.missed)
	}
	return x.extent(summary.Tally{}, most)
}
