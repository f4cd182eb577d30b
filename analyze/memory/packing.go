package memory

import "github.com/rdblens/rdblens/analyze/redisconf"

// Packing ties a set, sorted set or hash to the limits that decide its encoding.
//
// For a table, it is what the limits would have to allow for a load to pack it,
// and what that would save. For a value that the dump has packed in spite of the
// default limits, it is what its server's limits are proven to allow. It is zero
// for all other keys.
type Packing struct {
	Limit            redisconf.Limit // on entries; its OnLength is the limit on Longest
	Proven           bool
	Entries, Longest int64

	// JustPast is set if one limit alone keeps the key a table, and twice that limit would not.
	JustPast redisconf.Limit
	// The savings are exact up to twice the limits. Beyond, they may count integers as text.
	MemorySaving, AllocatedSaving int64
	paddingSaving                 int64
}

// mostPacked is the most entries, and the longest element, of a table whose Packing is worked out.
const mostPacked = 1 << 14

// Needs returns the least value of the limit JustPast that would pack the key.
func (p *Packing) Needs() int64 {
	if p.JustPast == p.Limit {
		return p.Entries
	}
	return p.Longest
}

// Fits reports whether a load under the limits packs the key.
func (p *Packing) Fits(limits *redisconf.Limits) bool {
	return p.Entries <= limits[p.Limit] && p.Longest <= limits[p.Limit.OnLength()] &&
		(p.Limit != redisconf.SetEntries || p.Entries <= limits[redisconf.IntsetEntries]) // a listpack set starts as an intset
}

func (p *Packing) justPast(limits redisconf.Limits) redisconf.Limit {
	for _, limit := range [...]redisconf.Limit{p.Limit, p.Limit.OnLength()} {
		doubled := limits
		if doubled[limit] *= 2; p.Fits(&doubled) && !p.Fits(&limits) {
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

func (r *repacking) add(m *Model, db *database, p *Packing, keys int64) {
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
	r.savings[group] = r.savings[group].plus(cost{p.MemorySaving, p.AllocatedSaving, p.paddingSaving}.times(keys))
}

func (r *repacking) byDatabase() map[*database]cost {
	saved := map[*database]cost{}
	for g, saving := range r.savings {
		if needs := (Packing{Limit: g.limit, Entries: int64(g.entries), Longest: int64(g.longest)}); needs.Fits(&r.limits) {
			saved[g.db] = saved[g.db].plus(saving)
		}
	}
	return saved
}
