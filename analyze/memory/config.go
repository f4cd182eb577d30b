package memory

import "strings"

// Config holds the settings of a redis.conf or valkey.conf that bear on memory,
// and no others. Start from [DefaultConfig].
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

// DefaultConfig returns the settings of a server started with no configuration.
func DefaultConfig() Config {
	return Config{
		HashEntries: 512, HashValue: 64, SetEntries: 128, SetValue: 64, IntsetEntries: 512,
		ZSetEntries: 128, ZSetValue: 64, ListSize: -2, ArraySlice: 4096, ArraySparse: 10,
		Policy: "noeviction", LFULogFactor: 10, Databases: 16, ClusterDatabases: 1, ReplicaBuffer: 256 << 20,
	}
}

// Value returns the value of a setting. A nil Config has the defaults.
func (c *Config) Value(s Setting) int64 {
	if c == nil {
		defaults := DefaultConfig()
		c = &defaults
	}
	return *c.limit(s)
}

func (c *Config) limit(s Setting) *int64 {
	return [SettingCount]*int64{
		new(int64), &c.HashEntries, &c.HashValue, &c.SetEntries, &c.SetValue, &c.IntsetEntries, &c.ZSetEntries, &c.ZSetValue,
	}[s]
}

// evictsByUse reports whether each value needs an object of its own, to record its use in.
func (c *Config) evictsByUse() bool {
	return c.MaxMemory > 0 && (strings.HasSuffix(c.Policy, "-lru") || strings.HasSuffix(c.Policy, "-lfu"))
}
