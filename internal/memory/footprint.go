package memory

import "github.com/rdblens/rdblens/analyze/redisconf"

// A Footprint is what a server needs beside its keys and their tables.
type Footprint struct {
	Empty         int64 // about its used_memory with no keys
	ReplBacklog   int64
	ReplicaBuffer int64 // the most that it holds for a replica that lags, or 0 for no limit
}

// FootprintOf returns the footprint of a known release. A nil config has the defaults.
func FootprintOf(target string, config *redisconf.Config, cluster bool) Footprint {
	r := releaseNamed(target)
	if r == nil {
		return Footprint{}
	}
	if config == nil {
		config = new(redisconf.Default())
	}
	f := Footprint{Empty: r.empty, ReplBacklog: r.replBacklog, ReplicaBuffer: config.ReplicaBuffer}
	if cluster {
		f.Empty = r.emptyCluster
	}
	if config.ReplBacklog > 0 {
		f.ReplBacklog = config.ReplBacklog
	}
	return f
}

// ReportsClusterMode reports whether cluster mode changes what MEMORY USAGE says on a release.
func ReportsClusterMode(target string) bool {
	r := releaseNamed(target)
	return r != nil && r.cluster.reportedKeyLinks > 0
}

// ClusterOverhead estimates what a release would add in cluster mode to keys
// that were sized without it.
func ClusterOverhead(target string, keys, nameBytes, slots int64) int64 {
	r := releaseNamed(target)
	switch {
	case r == nil:
		return 0
	case r.cluster.nameIndex:
		return keys*typicalNodeBytes + nameBytes
	}
	return keys*r.cluster.keyLinks + slots*(r.cluster.perSlot+2*r.cluster.perTable)
}
