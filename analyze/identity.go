package analyze

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/keyname"
)

// An Identity is what shows that two dumps are certainly the same data.
type Identity struct {
	KeysRead int64  `json:"keys_read"` // before filters
	CRC      string `json:"crc,omitempty"`
	ReplID   string `json:"repl_id,omitempty"`
}

// Identity returns that of the dump that the Scanner read. The error is what stopped it short, or nil.
func (s *Scanner) Identity(failure error) Identity {
	id := Identity{KeysRead: s.keysRead, ReplID: keyname.UTF8(s.Info().ReplID)}
	if failure == nil {
		id.CRC = fmt.Sprintf("%016x", s.Info().CRC)
	}
	return id
}

func (s *SourceSummary) sameDataAs(other *SourceSummary) (reason string) {
	switch {
	case s.KeysRead == 0 || other.KeysRead == 0:
		return ""
	case s.CRC != "" && s.CRC == other.CRC && s.KeysRead == other.KeysRead:
		return "one is a copy of the other"
	case s.ReplID != "" && s.ReplID == other.ReplID:
		return "they have one replication id, as a primary and its replicas do"
	}
	return ""
}

// RefuseDuplicate returns an error if two sources are certainly the same data.
func (s *SourceSummary) RefuseDuplicate(other *SourceSummary) error {
	reason := s.sameDataAs(other)
	if reason == "" {
		return nil
	}
	return fmt.Errorf("%s and %s hold the same data (%s), so adding them up would count it twice; "+
		"leave one out, or pass --allow-duplicates", keyname.Display(s.Name), keyname.Display(other.Name), reason)
}
