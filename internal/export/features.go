package export

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/memory"
)

// Features are the things in the chosen keys that commands cannot load into every server.
type Features struct {
	FieldTTLs, Arrays, StreamCounters, Consumers, Nacks, Idempotency, Databases bool
	Modules                                                                     []string // the types of module values
}

// Needs describes the features that a release lacks, or with no target, that some release lacks.
func (f *Features) Needs(target string) (needs []string) {
	for _, need := range []struct {
		applies       bool
		redis, valkey string // the first release to have it
		text          string
	}{
		{target != "", "redis-6.2", "valkey-7.2", "commands load only into Redis 6.2 or later, or Valkey"},
		{f.StreamCounters && target != "", "redis-7.0", "valkey-7.2", "streams with counters load only into Redis 7.0 or later, or Valkey"},
		{f.FieldTTLs, "redis-7.4", "valkey-9.0", "hashes with field TTLs load only into Redis 7.4, Valkey 9.0 or later"},
		{f.Idempotency, "redis-8.6", "", "streams with idempotent producers load only into Redis 8.6.2 or later"},
		{slices.Contains(f.Modules, "vectorset"), "redis-8.0", "", "vector sets load only into Redis 8.0 or later"},
		{f.Arrays || f.Nacks, "redis-8.8", "", "arrays, and streams with NACKed entries, load only into Redis 8.8 or later"},
	} {
		first := need.redis
		if strings.HasPrefix(target, "valkey") {
			first = need.valkey
		}
		if need.applies && (first == "" || slices.Index(releases, target) < slices.Index(releases, first)) {
			needs = append(needs, need.text)
		}
	}
	return needs
}

var releases = memory.Targets()
