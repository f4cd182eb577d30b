package export

import (
	"strconv"

	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// A streamBuilder writes the commands for a stream: its entries, with a
// stand-in for each deleted one that is referred to; its counters, groups and producers; and then the
// removal of the stand-ins.
type streamBuilder struct {
	allBytes
	key   valueBuilder
	entry *parser.Entry

	deleted  *spill.IDs
	runs     []spill.Run
	standIns *spill.IDQueue // the deleted IDs that have yet to get one

	live, added   int64
	firstLive     parser.StreamID
	lastAdded     parser.StreamID
	wide          bool // some entry went out as a resp.Key.WideEntry
	stream        parser.Stream
	group, member []byte      // the member is a consumer or producer
	pending       spill.Table // of the group: ID, time and number of deliveries
}

func (s *streamBuilder) beginStream(runs []spill.Run) {
	s.runs, s.standIns = runs, s.deleted.Merge(runs)
	s.live, s.added, s.lastAdded, s.wide = 0, 0, parser.StreamID{}, false
}

func (s *streamBuilder) id(id parser.StreamID) {
	s.key.number = appendID(s.key.number[:0], id)
	s.key.Bytes(s.key.number)
}

// create makes an empty stream, and leaves its counters at zero.
func (s *streamBuilder) create() {
	s.key.Run("XGROUP", "CREATE", "rdblens", "0", "MKSTREAM")
	s.key.Run("XGROUP", "DESTROY", "rdblens")
}

func (s *streamBuilder) addStandIn() {
	s.lastAdded = s.standIns.Take()
	s.added++
	s.key.Run("XADD", s.lastAdded.String(), "", "")
}

func (s *streamBuilder) StreamEntry(id parser.StreamID, fields int64) {
	for !s.standIns.Empty() && s.standIns.First().Less(id) {
		s.addStandIn()
	}
	if arguments := 1 + 2*int(fields); arguments <= resp.MostArguments {
		s.key.Command("XADD", arguments)
	} else {
		if s.wide = true; s.added == 0 {
			s.create()
		}
		s.key.WideEntry(arguments)
	}
	s.id(id)
	if s.live == 0 {
		s.firstLive = id
	}
	s.live, s.added, s.lastAdded = s.live+1, s.added+1, id
}

func (s *streamBuilder) Stream(stream *parser.Stream) {
	for !s.standIns.Empty() {
		s.addStandIn()
	}
	if s.added == 0 {
		s.create()
	}
	if s.wide {
		s.key.ExpectLength(s.added)
	}
	// Groups are held to the counters, which must allow for the stand-ins for now.
	s.stream = *stream
	interim := *stream
	interim.EntriesAdded = max(stream.EntriesAdded, uint64(s.added))
	if interim.LastID.Less(s.lastAdded) {
		interim.LastID = s.lastAdded
	}
	s.setCounters(&interim)
}

func (s *streamBuilder) setCounters(stream *parser.Stream) {
	if s.entry.Layout == parser.LayoutStream1 {
		s.key.Run("XSETID", stream.LastID.String())
		return
	}
	s.key.Run("XSETID", stream.LastID.String(),
		"ENTRIESADDED", strconv.FormatUint(stream.EntriesAdded, 10), "MAXDELETEDID", stream.MaxDeletedID.String())
}

func (s *streamBuilder) Group(group *parser.Group) {
	s.group = append(s.group[:0], group.Name...)
	s.pending.Reset()
	arguments := []string{"CREATE", string(s.group), group.LastDelivered.String()}
	if group.EntriesRead != parser.Absent {
		arguments = append(arguments, "ENTRIESREAD", strconv.FormatInt(group.EntriesRead, 10))
	}
	s.key.Run("XGROUP", arguments...)
}

func (s *streamBuilder) Pending(pending *parser.Pending) {
	s.pending.Add(spill.Row{pending.ID.Ms, pending.ID.Seq, uint64(pending.DeliveredMs), pending.Deliveries})
}

func (s *streamBuilder) Consumer(consumer *parser.Consumer) {
	s.member = append(s.member[:0], consumer.Name...)
	s.key.Run("XGROUP", "CREATECONSUMER", string(s.group), string(s.member))
}

func (s *streamBuilder) Owns(id parser.StreamID) {
	pending, _ := s.pending.Find(idRow(id))
	s.key.Command("XCLAIM", 10)
	s.key.Bytes(s.group)
	s.key.Bytes(s.member)
	s.key.Word("0")
	s.id(id)
	s.key.Word("TIME")
	s.key.Int(int64(pending[2]))
	s.forceDeliveries(pending[3])
	s.key.Word("JUSTID")
}

func (s *streamBuilder) Nacked(id parser.StreamID) {
	pending, _ := s.pending.Find(idRow(id))
	s.key.Command("XNACK", 8)
	s.key.Bytes(s.group)
	s.key.Word("FAIL")
	s.key.Word("IDS")
	s.key.Word("1")
	s.id(id)
	s.forceDeliveries(pending[3])
}

func (s *streamBuilder) forceDeliveries(count uint64) {
	s.key.Word("RETRYCOUNT")
	s.key.uint(count)
	s.key.Word("FORCE")
}

// Idempotency writes nothing for the usual settings, so that other servers can load the stream.
func (s *streamBuilder) Idempotency(seconds, maxSize uint64) {
	if !usualIdempotency(seconds, maxSize) {
		s.key.Run("XCFGSET", "IDMP-DURATION", strconv.FormatUint(seconds, 10), "IDMP-MAXSIZE", strconv.FormatUint(maxSize, 10))
	}
}

func (s *streamBuilder) Producer(name []byte) { s.member = append(s.member[:0], name...) }

func (s *streamBuilder) Produced(message []byte, id parser.StreamID) {
	s.key.Run("XIDMPRECORD", string(s.member), string(message), id.String())
}

// endStream removes the stand-ins. Those before the first entry are trimmed,
// since XDEL would count them in the highest deleted ID.
func (s *streamBuilder) endStream() {
	if len(s.runs) == 0 {
		return
	}
	for ids := s.deleted.Merge(s.runs); !ids.Empty(); {
		if id := ids.Take(); s.live > 0 && s.firstLive.Less(id) {
			s.key.Extend("XDEL", 1)
			s.id(id)
		}
	}
	s.key.Run("XTRIM", "MAXLEN", strconv.FormatInt(s.live, 10))
	s.setCounters(&s.stream)
}
