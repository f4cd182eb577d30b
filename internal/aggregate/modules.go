package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/units"
)

// mergeIndexes adds up the search indexes that shards have under one name.
func mergeIndexes(a, b []summary.Index) []summary.Index {
	if len(a)+len(b) == 0 {
		return nil
	}
	return lists.Merge(a, b, func(x *summary.Index) string { return fmt.Sprint(x.Name, " ", x.DB) },
		func(to, from *summary.Index) { to.Keys, to.Floor = to.Keys+from.Keys, to.Floor+from.Floor })
}

// IndexNote says how far the restore total counts search indexes, or is empty if there are none.
func (s *Summary) IndexNote() string {
	var notes []string
	if floor := s.Restore.Parts.Indexes; floor > 0 {
		notes = append(notes, "Of search indexes, the restore total has only the floor of their vectors, "+units.Size(floor)+
			". It leaves out the rest, which can be more than the keys take.")
	} else if len(s.Indexes) > 0 {
		notes = append(notes, "The restore total leaves out search indexes, which can take more than their keys.")
	}
	if s.UnlistedIndexes {
		notes = append(notes, "There are search indexes that cannot be listed, and that the restore total leaves out.")
	}
	return strings.Join(notes, " ")
}

// Unsized names what a server holds beyond the restore total, if that may be enough to matter.
func (s *Summary) Unsized() string {
	const worstRatio, matters = 500, 100 // of a value's memory to its size in a dump; 1% of the total
	var parts []string
	if t := &s.Totals; t.Rough > 0 && t.RoughMemory > s.Restore.Bytes/worstRatio/matters {
		parts = append(parts, units.Of(t.Rough, "key")+" with no memory model")
	}
	if len(s.Indexes) > 0 || s.UnlistedIndexes {
		parts = append(parts, "search indexes")
	}
	return strings.Join(parts, " and ")
}

// RoughTypes returns the module types that have a model, but whose keys are all
// rough here, as in a report that was saved before there was one.
func (s *Summary) RoughTypes() (types []string) {
	for _, row := range s.Types() {
		if row.Rough == row.Keys && module.IsKnown(row.Type) {
			types = append(types, row.Type)
		}
	}
	slices.Sort(types)
	return types
}

// RoughAgainst returns the types that are rough here and sized in another summary, and
// the bytes that their keys lack here if they are on average like those there.
func (s *Summary) RoughAgainst(other *Summary) (types []string, lacking int64) {
	rough := s.RoughTypes()
	for _, own := range s.Types() {
		for _, sized := range other.Types() {
			if sized.Type == own.Type && sized.Rough < sized.Keys && slices.Contains(rough, own.Type) {
				types = append(types, own.Type)
				lacking += int64(min(float64(sized.Memory)*(float64(own.Keys)/float64(sized.Keys)), mostInReport)) - own.Memory
			}
		}
	}
	return types, lacking
}

func (v *validator) indexes() {
	for _, index := range v.Indexes {
		v.upTo(mostInReport, index.Keys, index.Floor)
		v.present(index.Prefixes != nil, index.Fields != nil)
	}
}

func typeMemory(s *Summary, typeName string) (memory int64) {
	for _, row := range s.Encodings {
		if row.Type == typeName {
			memory += row.Memory
		}
	}
	return memory
}
