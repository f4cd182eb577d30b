package memory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

func addParts(p *summary.Parts, other summary.Parts) {
	p.Values += other.Values
	p.KeyNames += other.KeyNames
	p.MainTables += other.MainTables
	p.ExpiryTables += other.ExpiryTables
	p.SlotTables += other.SlotTables
	p.Scripts += other.Scripts
	p.Shared += other.Shared
	p.Indexes += other.Indexes
}

func sumParts(p *summary.Parts) int64 {
	return p.Values + p.KeyNames + p.MainTables + p.ExpiryTables + p.SlotTables + p.Scripts + p.Shared + p.Indexes
}

// AddRestore adds the figures of another server.
func AddRestore(r *summary.Restore, other summary.Restore) {
	isKnown := func(r *summary.Restore) bool { return r.OnSystemJemalloc >= r.Bytes }
	if isKnown(r) && isKnown(&other) {
		r.OnSystemJemalloc += other.OnSystemJemalloc
	} else {
		r.OnSystemJemalloc = 0
	}
	r.Bytes += other.Bytes
	r.Repacked += other.Repacked
	r.AssumedLimits = maps.Clone(r.AssumedLimits)
	for limit, value := range other.AssumedLimits {
		raiseAssumedLimit(r, limit, value)
	}
	addParts(&r.Parts, other.Parts)
	r.Databases = append(make([]summary.Database, 0, len(r.Databases)), r.Databases...) // copies of r keep theirs
	for _, db := range other.Databases {
		addDatabase(r, db)
	}
}

func raiseAssumedLimit(r *summary.Restore, limit redisconf.Limit, value int64) {
	if r.AssumedLimits == nil {
		r.AssumedLimits = map[redisconf.Limit]int64{}
	}
	r.AssumedLimits[limit] = max(r.AssumedLimits[limit], value)
}

// Scripts returns what the scripts and function libraries of a dump add to its
// restore. Their compiled forms are in Lua's own heap, which is not counted.
func (m *Model) Scripts(info *parser.Info) summary.Restore {
	const digestLength = 40
	var total cost
	var cached int64
	for length, count := range info.Libraries {
		total.add(m.sds(length).times(count))
	}
	if m.loadsScripts && len(info.Scripts) > 0 {
		for length, count := range info.Scripts {
			total.add(m.sds(digestLength).plus(exact(objectSize)).plus(m.sds(length)).times(count))
			cached += count
		}
		total.add(m.array(m.slotsFor(cached), cached, false))
	}
	return summary.Restore{Bytes: total.real, OnSystemJemalloc: total.real + total.padding, Parts: summary.Parts{Scripts: total.real}}
}

func addDatabase(r *summary.Restore, db summary.Database) {
	i, found := slices.BinarySearchFunc(r.Databases, db.DB, func(row summary.Database, n int) int { return cmp.Compare(row.DB, n) })
	if !found {
		r.Databases = slices.Insert(r.Databases, i, summary.Database{DB: db.DB})
	}
	row := &r.Databases[i]
	row.Keys, row.WithTTL, row.Bytes = row.Keys+db.Keys, row.WithTTL+db.WithTTL, row.Bytes+db.Bytes
}
