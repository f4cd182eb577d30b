package scan

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Identity returns that of the dump that the Scanner read. The error is what stopped it short, or nil.
func (s *Scanner) Identity(failure error) aggregate.Identity {
	id := aggregate.Identity{KeysRead: s.keysRead, ReplID: keyname.UTF8(s.Info().ReplID)}
	if failure == nil {
		id.CRC = fmt.Sprintf("%016x", s.Info().CRC)
	}
	return id
}

// Describe returns the Source of the dump that the Scanner read. The error is
// what stopped it short, or nil.
func (s *Scanner) Describe(name string, failure error) summary.Source {
	info := s.Info()
	source := summary.Source{
		Name: keyname.UTF8(name), Server: info.Server, Version: keyname.UTF8(info.Version), RDBVersion: info.RDBVersion,
		SavedAt: s.Now(), Checksum: info.Checksum, AOF: info.AOF, Cluster: info.Cluster, UsedMemory: info.UsedMemory,
		LaterWrites: aggregate.LaterWritesOf(info), NewerFormat: info.Newer,
	}
	for length, count := range info.Scripts {
		source.Scripts, source.ScriptBytes = source.Scripts+count, source.ScriptBytes+count*length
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
		source.Loads, source.LoadReason = memory.Verdict(info, s.Settings.Sizing)
	}
	return source
}
