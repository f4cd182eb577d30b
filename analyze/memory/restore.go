package memory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/parser"
)

// Parts splits memory in the spirit of MEMORY STATS.
type Parts struct {
	Values       int64 `json:"values"`
	KeyNames     int64 `json:"key_names"`
	MainTables   int64 `json:"main_tables"`
	ExpiryTables int64 `json:"expiry_tables"`
	SlotTables   int64 `json:"slot_tables"`       // what cluster mode adds to track the keys of each slot
	Scripts      int64 `json:"scripts,omitempty"` // cached Lua scripts, and the code of function libraries
	Shared       int64 `json:"shared,omitempty"`  // by module values: the strings of JSON documents, and the index of time series by label
	Indexes      int64 `json:"indexes,omitempty"` // the floor of search indexes' vectors
}

func (p *Parts) add(other Parts) {
	p.Values += other.Values
	p.KeyNames += other.KeyNames
	p.MainTables += other.MainTables
	p.ExpiryTables += other.ExpiryTables
	p.SlotTables += other.SlotTables
	p.Scripts += other.Scripts
	p.Shared += other.Shared
	p.Indexes += other.Indexes
}

func (p *Parts) sum() int64 {
	return p.Values + p.KeyNames + p.MainTables + p.ExpiryTables + p.SlotTables + p.Scripts + p.Shared + p.Indexes
}

// Restore is the used_memory of a server that has loaded a dump, less that of an empty one.
type Restore struct {
	Bytes     int64      `json:"restore_bytes"`
	Parts     Parts      `json:"breakdown"`
	Databases []Database `json:"databases"` // in ascending order
	// OnSystemJemalloc is Bytes on a build that uses the system's jemalloc. It is 0 in an old report.
	OnSystemJemalloc int64 `json:"system_jemalloc_bytes,omitempty"`
	// Repacked is what the load saves, against the keys' Allocated, by packing tables that fit the limits.
	Repacked int64 `json:"repacked_bytes,omitempty"`
	// AssumedLimits are those that the dump's packed keys prove to be above their defaults.
	AssumedLimits map[redisconf.Limit]int64 `json:"assumed_limits,omitempty"`
}

// A Database is one database's share of a [Restore].
type Database struct {
	DB      int   `json:"db"`
	Keys    int64 `json:"keys"`
	WithTTL int64 `json:"with_ttl"`
	Bytes   int64 `json:"restore_bytes"`
}

// Add adds the figures of another server.
func (r *Restore) Add(other Restore) {
	isKnown := func(r *Restore) bool { return r.OnSystemJemalloc >= r.Bytes }
	if isKnown(r) && isKnown(&other) {
		r.OnSystemJemalloc += other.OnSystemJemalloc
	} else {
		r.OnSystemJemalloc = 0
	}
	r.Bytes += other.Bytes
	r.Repacked += other.Repacked
	r.AssumedLimits = maps.Clone(r.AssumedLimits)
	for limit, value := range other.AssumedLimits {
		r.assume(limit, value)
	}
	r.Parts.add(other.Parts)
	r.Databases = append(make([]Database, 0, len(r.Databases)), r.Databases...) // copies of r keep theirs
	for _, db := range other.Databases {
		r.addRow(db)
	}
}

func (r *Restore) assume(limit redisconf.Limit, value int64) {
	if r.AssumedLimits == nil {
		r.AssumedLimits = map[redisconf.Limit]int64{}
	}
	r.AssumedLimits[limit] = max(r.AssumedLimits[limit], value)
}

// Scripts returns what the scripts and function libraries of a dump add to its
// restore. Their compiled forms are in Lua's own heap, which is not counted.
func (m *Model) Scripts(info *parser.Info) Restore {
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
	return Restore{Bytes: total.real, OnSystemJemalloc: total.real + total.padding, Parts: Parts{Scripts: total.real}}
}

func (r *Restore) addRow(db Database) {
	i, found := slices.BinarySearchFunc(r.Databases, db.DB, func(row Database, n int) int { return cmp.Compare(row.DB, n) })
	if !found {
		r.Databases = slices.Insert(r.Databases, i, Database{DB: db.DB})
	}
	row := &r.Databases[i]
	row.Keys, row.WithTTL, row.Bytes = row.Keys+db.Keys, row.WithTTL+db.WithTTL, row.Bytes+db.Bytes
}
