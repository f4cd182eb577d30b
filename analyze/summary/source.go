package summary

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

func SourcesOf(s *Summary) (sources []Source) {
	for _, source := range s.Sources {
		sources = append(sources, source.Source)
	}
	return sources
}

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
	UsedMemory   int64              `json:"used_mem,omitempty"`     // the whole server's, when it saved
	Scripts      int64              `json:"scripts,omitempty"`      // cached Lua scripts
	ScriptBytes  int64              `json:"script_bytes,omitempty"` // of their text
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
