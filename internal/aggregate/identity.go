package aggregate

import (
	"fmt"
	"time"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// An Identity is what shows that two dumps are certainly the same data.
type Identity struct {
	KeysRead int64  `json:"keys_read"` // before filters
	CRC      string `json:"crc,omitempty"`
	ReplID   string `json:"repl_id,omitempty"`
}

// SameDataAs says why two sources are certainly the same data, or returns "".
func (s *SourceSummary) SameDataAs(other *SourceSummary) (reason string) {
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

// refuseDuplicate returns an error if two sources are certainly the same data.
func (s *SourceSummary) refuseDuplicate(other *SourceSummary) error {
	reason := s.SameDataAs(other)
	if reason == "" {
		return nil
	}
	if apart := int64(max(s.SavedAt, other.SavedAt) - min(s.SavedAt, other.SavedAt)); apart > int64(LongestBackup/time.Second) && s.SavedAt != 0 && other.SavedAt != 0 {
		return fmt.Errorf("%s and %s are one server's data, saved %s apart, so adding them up would count it twice; give only the dumps of one backup",
			keyname.Display(s.Name), keyname.Display(other.Name), units.Span(apart))
	}
	return fmt.Errorf("%s and %s hold the same data (%s), so adding them up would count it twice; "+
		"leave one out, or "+wording.Say("set Merger.AllowDuplicates"), keyname.Display(s.Name), keyname.Display(other.Name), reason)
}
