package summary

import (
	"encoding/json"
	"slices"

	"github.com/rdblens/rdblens/parser"
)

// Scanned lists dumps that were searched for some keys, and not summed. Its
// JSON leaves out the totals, which are not known.
type Scanned []Source

// Complete reports whether every dump was read to a verified end.
func (s Scanned) Complete() bool {
	return !slices.ContainsFunc(s, func(source Source) bool { return source.Error != "" })
}

// MarshalJSON implements [json.Marshaler].
func (s Scanned) MarshalJSON() ([]byte, error) {
	type brief struct {
		Name       string          `json:"name"`
		Server     string          `json:"server,omitempty"`
		Version    string          `json:"version,omitempty"`
		RDBVersion int             `json:"rdb_version,omitempty"`
		SavedAt    Time            `json:"saved_at,omitempty"`
		Checksum   parser.Checksum `json:"checksum"`
		Error      string          `json:"error,omitempty"`
		AOF        bool            `json:"aof,omitempty"`
		Model      string          `json:"model,omitempty"`
		Skipped    []SkippedFile   `json:"skipped,omitempty"`
	}
	briefs := []brief{}
	for _, d := range s {
		briefs = append(briefs, brief{d.Name, d.Server, d.Version, d.RDBVersion, d.SavedAt, d.Checksum, d.Error, d.AOF, d.Model.Name, d.Skipped})
	}
	return json.Marshal(briefs)
}
