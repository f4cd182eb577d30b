package analyze

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A Source is one dump of a snapshot.
type Source struct {
	Name       string          `json:"name"`
	Server     string          `json:"server,omitempty"`
	Version    string          `json:"version,omitempty"`
	RDBVersion int             `json:"rdb_version,omitempty"`
	SavedAt    Time            `json:"saved_at,omitempty"`
	Checksum   parser.Checksum `json:"checksum"`        // "absent" also if reading stopped before it
	Error      string          `json:"error,omitempty"` // why it was not read to a verified end
	AOF        bool            `json:"aof,omitempty"`   // only the snapshot that opens an append-only file
	Cluster    bool            `json:"cluster,omitempty"`
	Tally
	RestoreBytes int64              `json:"restore_bytes"`
	UsedMemory   int64              `json:"used_mem,omitempty"` // the whole server's, when it saved
	Model        memory.Description `json:"model"`
	Loads        bool               `json:"loads"` // on the target, or else on the release that wrote it
	LoadReason   string             `json:"load_reason,omitempty"`
}

// Product returns the server that wrote the dump as people name it, such as "Redis 8.8.0".
func (s *Source) Product() string {
	name := map[string]string{
		parser.ServerRedis: "Redis", parser.ServerValkey: "Valkey", parser.ServerDragonfly: "Dragonfly",
	}[s.Server]
	switch {
	case name == "":
		return ""
	case s.Version == "":
		return fmt.Sprintf("%s, RDB version %d", name, s.RDBVersion)
	}
	return name + " " + keyname.Display(s.Version)
}

// A SourceSummary is a Source with what it takes to compare it with others.
type SourceSummary struct {
	Source
	Identity
	Sample   NameSample `json:"sample"`
	TopSlots []SlotRow  `json:"top_slots"`
	TopTags  []NamedRow `json:"top_tags"`
}

// Describe returns the Source of the dump that the Scanner read. The error is
// what stopped it short, or nil.
func (s *Scanner) Describe(name string, failure error) Source {
	info := s.Info()
	source := Source{
		Name: keyname.UTF8(name), Server: info.Server, Version: keyname.UTF8(info.Version), RDBVersion: info.RDBVersion,
		SavedAt: s.Now(), Checksum: info.Checksum, AOF: info.AOF, Cluster: info.Cluster, UsedMemory: info.UsedMemory,
	}
	if source.Checksum == "" {
		source.Checksum = parser.ChecksumAbsent
	}
	if s.model != nil && slices.Contains(info.Seen[:], true) {
		source.Model = s.model.Describe()
	}
	if failure != nil {
		source.Error, source.LoadReason = keyname.UTF8(failure.Error()), "the dump was not read to a verified end"
	} else {
		source.Loads, source.LoadReason = memory.Verdict(info, s.settings.Sizing)
	}
	return source
}
