package export

import (
	"container/heap"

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
	deleted  *spill.Table
	runs     []spill.Span // of this stream's deleted IDs, each ascending
}

func idRow(id parser.StreamID) spill.Row  { return spill.Row{id.Ms, id.Seq} }
func rowID(row spill.Row) parser.StreamID { return parser.StreamID{Ms: row[0], Seq: row[1]} }

func (s *streamCheck) beginStream() {
	s.present.Reset()
	s.runs = nil
}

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
	if _, found := s.present.Find(idRow(id)); found || !s.wanted {
		return
	}
	if len(s.runs) == 0 || id.Less(rowID(*s.deleted.Last())) {
		s.runs = append(s.runs, spill.Span{Start: s.deleted.Len()})
	}
	s.deleted.Add(idRow(id))
	s.runs[len(s.runs)-1].End = s.deleted.Len()
}

// An idQueue merges ascending runs of IDs.
type idQueue []*spill.Cursor

func newIDQueue(deleted *spill.Table, runs []spill.Span) (q idQueue) {
	for _, run := range runs {
		heap.Push(&q, deleted.Scan(run))
	}
	return q
}

// first returns the lowest ID, of a queue that is not empty.
func (q idQueue) first() parser.StreamID { return rowID(q[0].Row) }

// take removes the lowest ID, from every run that has it.
func (q *idQueue) take() parser.StreamID {
	id := q.first()
	for len(*q) > 0 && q.first() == id {
		if (*q)[0].Advance(); (*q)[0].Done {
			heap.Pop(q)
		} else {
			heap.Fix(q, 0)
		}
	}
	return id
}

func (q idQueue) Len() int           { return len(q) }
func (q idQueue) Less(i, j int) bool { return spill.Compare(q[i].Row, q[j].Row) < 0 }
func (q idQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *idQueue) Push(cursor any)   { *q = append(*q, cursor.(*spill.Cursor)) }

func (q *idQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
