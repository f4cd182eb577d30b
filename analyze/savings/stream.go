package savings

import (
	"math"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/parser"
)

// A streamReader is the visitor that finds the nodes of a stream which every group is done with.
type streamReader struct {
	parser.NopVisitor
	model *memory.Model
	sizer *memory.Sizer // sees the nodes alone
	nodes parser.Visitor

	// The ends of every stride-th node, so that there are never too many.
	ends          []nodeEnd
	last          nodeEnd
	count, stride int64

	groups    int
	firstKept parser.StreamID
}

// A nodeEnd is the last entry of a node, and the bytes of the nodes up to there.
type nodeEnd struct {
	id    parser.StreamID
	bytes int64
}

func (s *streamReader) begin(model *memory.Model, e *parser.Entry) {
	if s.groups = 0; e.Type != parser.TypeStream {
		return
	}
	if s.sizer == nil {
		s.model, s.sizer = model, memory.NewSizer(model)
	}
	s.nodes, s.ends, s.last, s.count, s.stride = s.sizer.Begin(e), s.ends[:0], nodeEnd{}, 0, 1
	s.firstKept = parser.StreamID{Ms: math.MaxUint64, Seq: math.MaxUint64}
}

func (s *streamReader) Block(block *parser.Block) parser.Detail {
	const mostEnds = 4096
	if s.count > 0 && s.count%s.stride == 0 {
		if s.ends = append(s.ends, s.last); len(s.ends) == mostEnds {
			for i := range mostEnds / 2 {
				s.ends[i] = s.ends[2*i+1]
			}
			s.ends, s.stride = s.ends[:mostEnds/2], 2*s.stride
		}
	}
	s.nodes.Block(block)
	s.count, s.last.bytes = s.count+1, s.last.bytes+s.model.SizeClass(block.Size)
	return parser.NoBytes
}

func (s *streamReader) StreamEntry(id parser.StreamID, _ int64) { s.last.id = id }

// Batch spares the decoding of all entries but the last.
func (s *streamReader) Batch(batch records.Elements[parser.Visitor, parser.Text]) {
	batch.Visit(batch.Len()-1, s)
}

func (s *streamReader) Group(group *parser.Group) {
	next := group.LastDelivered
	if next.Seq < math.MaxUint64 {
		next.Seq++
	}
	s.groups++
	s.keep(next)
}

func (s *streamReader) Pending(entry *parser.Pending) { s.keep(entry.ID) }

func (s *streamReader) keep(id parser.StreamID) {
	if id.Less(s.firstKept) {
		s.firstKept = id
	}
}

// acknowledged returns the bytes that trimming frees: whole nodes, and their share of the tree that holds them.
func (s *streamReader) acknowledged() int64 {
	if s.groups == 0 || s.count == 0 {
		return 0
	}
	var done int64
	for _, end := range append(s.ends, s.last) {
		if end.id.Less(s.firstKept) {
			done = end.bytes
		}
	}
	var whole, empty memory.Size
	e := parser.Entry{Type: parser.TypeStream}
	s.sizer.Finish(&e, &whole)
	s.sizer.Begin(&e)
	s.sizer.Finish(&e, &empty)
	return arith.Round(float64(whole.Allocated-empty.Allocated) * float64(done) / float64(s.last.bytes))
}
