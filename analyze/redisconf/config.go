// Package redisconf reads the settings of a redis.conf or valkey.conf that bear on memory.
package redisconf

// Config holds the settings of a redis.conf or valkey.conf that bear on memory,
// and no others. Start from [Default].
type Config struct {
	HashEntries   int64 `json:"hash_max_listpack_entries"`
	HashValue     int64 `json:"hash_max_listpack_value"`
	SetEntries    int64 `json:"set_max_listpack_entries"`
	SetValue      int64 `json:"set_max_listpack_value"`
	IntsetEntries int64 `json:"set_max_intset_entries"`
	ZSetEntries   int64 `json:"zset_max_listpack_entries"`
	ZSetValue     int64 `json:"zset_max_listpack_value"`
	ListSize      int64 `json:"list_max_listpack_size"`
	CompressDepth int64 `json:"list_compress_depth"`
	ArraySlice    int64 `json:"array_slice_size"`
	ArraySparse   int64 `json:"array_sparse_kmax"`

	MaxMemory    int64  `json:"maxmemory"`
	Policy       string `json:"maxmemory_policy"`
	LFULogFactor int64  `json:"lfu_log_factor"`

	Cluster          bool  `json:"cluster_enabled"`
	Databases        int64 `json:"databases"`
	ClusterDatabases int64 `json:"cluster_databases"`
	AppendOnly       bool  `json:"appendonly"`
	LoadsModules     bool  `json:"loads_modules"`
	RelaxedVersions  bool  `json:"rdb_version_check_relaxed"`

	ReplBacklog   int64 `json:"repl_backlog_size"`    // 0 for the release's default
	ReplicaBuffer int64 `json:"replica_buffer_limit"` // the hard limit; 0 for none
}

// Default returns the settings of a server started with no configuration.
func Default() Config {
	return Config{
		HashEntries: 512, HashValue: 64, SetEntries: 128, SetValue: 64, IntsetEntries: 512,
		ZSetEntries: 128, ZSetValue: 64, ListSize: -2, ArraySlice: 4096, ArraySparse: 10,
		Policy: "noeviction", LFULogFactor: 10, Databases: 16, ClusterDatabases: 1, ReplicaBuffer: 256 << 20,
	}
}

// Limits returns the limits on packed values. A nil Config has the defaults.
func (c *Config) Limits() (limits Limits) {
	if c == nil {
		c = new(Default())
	}
	for limit := range limits {
		limits[limit] = *c.Field(Limit(limit))
	}
	return limits
}

// Field returns the field that holds a limit.
func (c *Config) Field(limit Limit) *int64 {
	return [...]*int64{
		new(int64), &c.HashEntries, &c.HashValue, &c.SetEntries, &c.SetValue, &c.IntsetEntries, &c.ZSetEntries, &c.ZSetValue,
	}[limit]
}
