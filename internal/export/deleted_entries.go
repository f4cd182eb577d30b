package export

import (
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// A group or producer may still refer to a stream entry that was deleted.
// Commands can refer only to an entry that exists, and can add entries only in
// order, so a writer must know these IDs before it writes the entries.

// A streamCheck finds the deleted entries that a stream refers to.
type streamCheck struct {
	parser.NopVisitor
	features *Features
	wanted   bool
	present  spill.Table
	deleted  *spill.IDs
}

func idRow(id parser.StreamID) spill.Row { return spill.Row{id.Ms, id.Seq} }

func (s *streamCheck) StreamEntry(id parser.StreamID, _ int64) {
	if s.wanted {
		s.present.Add(idRow(id))
	}
}

func (s *streamCheck) Pending(pending *parser.Pending) { s.refer(pending.ID) }
func (s *streamCheck) Consumer(*parser.Consumer)       { s.features.Consumers = true }
func (s *streamCheck) Nacked(parser.StreamID)          { s.features.Nacks = true }

func (s *streamCheck) Idempotency(seconds, maxSize uint64) {
	s.features.Idempotency = s.features.Idempotency || !usualIdempotency(seconds, maxSize)
}

func (s *streamCheck) Produced(_ []byte, id parser.StreamID) {
	s.features.Idempotency = true
	s.refer(id)
}

// usualIdempotency reports whether a stream has the settings that Redis gives a new one.
func usualIdempotency(seconds, maxSize uint64) bool { return seconds == 100 && maxSize == 100 }

func (s *streamCheck) refer(id parser.StreamID) {
	if _, found := s.present.Find(idRow(id)); !found && s.wanted {
		s.deleted.Add(id)
	}
}
