package memory

import (
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
)

// mostPacked is the most entries, and the longest element, of a table whose Packing is worked out.
const mostPacked = 1 << 14

// LimitNeeded returns the least value of the limit JustPast that would pack the key.
func LimitNeeded(p *summary.Packing) int64 {
	if p.JustPast == p.Limit {
		return p.Entries
	}
	return p.Longest
}

// Packs reports whether a load under the limits packs the key.
func Packs(p *summary.Packing, limits *redisconf.Limits) bool {
	return p.Entries <= limits[p.Limit] && p.Longest <= limits[p.Limit.OnLength()] &&
		(p.Limit != redisconf.SetEntries || p.Entries <= limits[redisconf.IntsetEntries]) // a listpack set starts as an intset
}

func justPast(p *summary.Packing, limits redisconf.Limits) redisconf.Limit {
	for _, limit := range [...]redisconf.Limit{p.Limit, p.Limit.OnLength()} {
		doubled := limits
		if doubled[limit] *= 2; Packs(p, &doubled) && !Packs(p, &limits) {
			return limit
		}
	}
	return redisconf.NoLimit
}

// A repacking finds what a load saves by packing tables when the limits are not
// given. A key late in the dump can prove a limit that earlier tables fit, so
// tables wait, grouped by what they need, until the end.
type repacking struct {
	limits  redisconf.Limits // as proven so far
	savings map[tableGroup]cost
}

type tableGroup struct {
	db               *database
	limit            redisconf.Limit
	entries, longest int32
}

func (r *repacking) add(m *Model, db *database, p *summary.Packing, keys int64) {
	entries, longest := p.Limit, p.Limit.OnLength()
	if p.Proven {
		r.limits[entries], r.limits[longest] = max(r.limits[entries], p.Entries), max(r.limits[longest], p.Longest)
		return
	}
	// Needs within the defaults are all alike, and rounding up bounds the groups that are past both.
	needsEntries, needsLongest := max(p.Entries, m.limits[entries]), max(p.Longest, m.limits[longest])
	if needsEntries > m.limits[entries] && needsLongest > m.limits[longest] {
		needsEntries, needsLongest = m.sizeClass(needsEntries), m.sizeClass(needsLongest)
	}
	group := tableGroup{db, entries, int32(needsEntries), int32(needsLongest)}
	r.savings[group] = r.savings[group].plus(cost{p.MemorySaving, p.AllocatedSaving, p.PaddingSaving}.times(keys))
}

func (r *repacking) byDatabase() map[*database]cost {
	saved := map[*database]cost{}
	for g, saving := range r.savings {
		if needs := (summary.Packing{Limit: g.limit, Entries: int64(g.entries), Longest: int64(g.longest)}); Packs(&needs, &r.limits) {
			saved[g.db] = saved[g.db].plus(saving)
		}
	}
	return saved
}
