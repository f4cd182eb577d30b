package summary

import "github.com/rdblens/rdblens/analyze/redisconf"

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

// A Database is one database's share of a [Restore].
type Database struct {
	DB      int   `json:"db"`
	Keys    int64 `json:"keys"`
	WithTTL int64 `json:"with_ttl"`
	Bytes   int64 `json:"restore_bytes"`
}

// OtherDatabases stands for all the databases that have no row of their own.
const OtherDatabases = -1

// A Model names the memory model that sized a dump.
type Model struct {
	Name string `json:"name"`
	// Revision counts the corrections that rdblens has made to it. Sizes of two revisions differ for the same data.
	Revision int `json:"revision,omitempty"`
	// Note says why sizes deserve less trust than usual, if they do.
	Note      string `json:"note,omitempty"`
	Cluster   bool   `json:"cluster,omitempty"`
	Allocator string `json:"allocator,omitempty"` // unless it is the bundled one
	// EmptyServer is about the used_memory of this server with no keys.
	EmptyServer int64 `json:"empty_server_bytes"`
}

// Disagrees reports whether two models are of one release, and yet size the same data differently.
func (m *Model) Disagrees(other *Model) bool {
	return m.Name == other.Name && (m.Revision != other.Revision || m.Cluster != other.Cluster)
}
