package summary

import (
	"fmt"

	"github.com/rdblens/rdblens/keyname"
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
	AOF        bool            `json:"aof,omitempty"`   // the snapshot that opens an append-only file
	// LaterWrites says whether that file logs any after the snapshot: "none", "unread", or "" if that is not known.
	LaterWrites string `json:"later_writes,omitempty"`
	NewerFormat bool   `json:"newer_format,omitempty"` // than any RDB version known to the release that read it
	InFolder    bool   `json:"in_folder,omitempty"`    // found in a directory or archive, and not named
	Cluster     bool   `json:"cluster,omitempty"`
	Tally
	Expired      int64  `json:"expired,omitempty"` // keys
	RestoreBytes int64  `json:"restore_bytes"`
	UsedMemory   int64  `json:"used_mem,omitempty"`     // the whole server's, when it saved
	Scripts      int64  `json:"scripts,omitempty"`      // cached Lua scripts
	ScriptBytes  int64  `json:"script_bytes,omitempty"` // of their text
	Model        Model  `json:"model"`
	Loads        bool   `json:"loads"` // on the target, or else on the release that wrote it
	LoadReason   string `json:"load_reason,omitempty"`

	// Skipped lists files that were not read in the directory or archive of which this dump is a part.
	Skipped      []SkippedFile `json:"skipped,omitempty"`
	SkippedCount int64         `json:"skipped_count,omitempty"` // listed or not
}

// A SkippedFile is one that held no dump, or another copy of one.
type SkippedFile struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// LacksWrites reports whether the dump is the start of an append-only file that may go on.
func (s *Source) LacksWrites() bool { return s.AOF && s.LaterWrites != "none" }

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
