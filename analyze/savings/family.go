package savings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/pattern"
)

// A family is the sampled keys of one pattern.
type family struct {
	pattern string
	stats   *aggregate.FamilyStats // nil if its keys were counted among the others
	exact   bool                   // stats hold all of its keys
	about   content.Description
	keys    []*key
	// ofQueue is set if its names start as those of a queue of jobs do. Such frameworks keep more sorts of key there than have a label.
	ofQueue bool
}

// familiesOf sorts keys into their families, by pattern.
func familiesOf(keys []*key, all *pattern.Families[aggregate.FamilyStats], describe func(*aggregate.FamilyStats) content.Description) []*family {
	byPattern, namer := map[string]*family{}, all.Namer()
	for _, k := range keys {
		name := namer.Family(k.Name)
		if k.family = byPattern[string(name)]; k.family == nil {
			k.family = &family{pattern: string(name)}
			byPattern[k.family.pattern] = k.family
		}
		k.family.keys = append(k.family.keys, k)
	}
	queues := map[string]bool{}
	for i := range all.Rows {
		row := &all.Rows[i]
		if f := byPattern[row.Pattern]; f != nil {
			f.stats, f.exact, f.about = &row.Stats, row.Missed <= row.Stats.Memory/100, describe(&row.Stats)
			if listsJobs(f.about.Framework) {
				queues[f.pattern[:strings.LastIndexByte(f.pattern, ':')+1]] = true
			}
		}
	}
	for _, f := range byPattern {
		for end := range len(f.pattern) {
			f.ofQueue = f.ofQueue || f.pattern[end] == ':' && queues[f.pattern[:end+1]]
		}
	}
	return slices.SortedFunc(maps.Values(byPattern), func(a, b *family) int { return cmp.Compare(a.pattern, b.pattern) })
}
