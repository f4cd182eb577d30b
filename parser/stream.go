package parser

import "encoding/binary"

// A stream is, with the first layout to have each part in brackets:
//
//	nodes: 16-byte base ID, listpack
//	length, last ID, [2] first ID, highest deleted ID, entries added
//	groups: name, last delivered ID, [2] entries read
//	    pending entries: raw ID, delivery time, deliveries
//	    consumers: name, seen time, [3] active time, raw IDs that it owns
//	    [5] raw IDs that were released
//	[4] idempotency seconds, size, producers (name, messages), two counters
//
// Each list opens with its count. A raw ID is 16 big-endian bytes.

func (r *Reader) readStream() {
	e, stream := &r.entry, &r.scratch.stream
	for nodes := r.readCount(); nodes > 0 && r.err == nil; nodes-- {
		r.readStreamNode()
	}
	*stream = Stream{Length: r.readCount(), LastID: r.readID()}
	if e.Layout >= LayoutStream2 {
		stream.FirstID, stream.MaxDeletedID, stream.EntriesAdded = r.readID(), r.readID(), r.readNumber()
	}
	if r.err != nil {
		return
	}
	e.Elements = stream.Length
	r.visitor.Stream(stream)
	for groups := r.readCount(); groups > 0 && r.err == nil; groups-- {
		r.readGroup()
	}
	if e.Layout >= LayoutStream4 {
		r.readIdempotency()
	}
}

func (r *Reader) readID() StreamID { return StreamID{r.readNumber(), r.readNumber()} }

func rawID(w *window) StreamID {
	raw := w.take(16)
	return StreamID{binary.BigEndian.Uint64(raw), binary.BigEndian.Uint64(raw[8:])}
}

func (r *Reader) readRawIDs(count int64, visit func(Visitor, StreamID)) {
	for range count {
		id := rawID(&r.file)
		if r.err != nil {
			return
		}
		visit(r.visitor, id)
	}
}

func (r *Reader) readGroup() {
	e, s := &r.entry, &r.scratch
	s.group = Group{Name: r.readName(&s.name, "group name"), LastDelivered: r.readID(), EntriesRead: Absent}
	if e.Layout >= LayoutStream2 {
		s.group.EntriesRead = max(int64(r.readNumber()), Absent)
	}
	if s.group.Pending = r.readCount(); r.err != nil {
		return
	}
	e.Backlog.Groups++
	e.Backlog.Pending += s.group.Pending
	s.group.Lag = s.group.lag(&s.stream)
	if e.Backlog.Groups == 1 || s.group.Lag > e.Backlog.Lag {
		e.Backlog.Lag = s.group.Lag
	}
	r.visitor.Group(&s.group)
	for range s.group.Pending {
		s.pending = Pending{ID: rawID(&r.file), DeliveredMs: int64(r.file.u64()), Deliveries: r.readNumber()}
		if r.err != nil {
			return
		}
		r.visitor.Pending(&s.pending)
	}
	for consumers := r.readCount(); consumers > 0 && r.err == nil; consumers-- {
		r.readConsumer()
	}
	if e.Layout >= LayoutStream5 {
		r.readRawIDs(r.readCount(), Visitor.Nacked)
	}
}

// lag returns how many entries the group has yet to read, or Absent if that is not recorded.
func (g *Group) lag(stream *Stream) int64 {
	switch {
	case !g.LastDelivered.Less(stream.LastID):
		return 0
	case g.LastDelivered == StreamID{}, g.LastDelivered.Less(stream.FirstID):
		return stream.Length
	case g.EntriesRead == Absent, g.LastDelivered.Less(stream.MaxDeletedID):
		return Absent
	}
	return min(max(int64(stream.EntriesAdded)-g.EntriesRead, 0), stream.Length)
}

func (r *Reader) readConsumer() {
	s := &r.scratch
	s.consumer = Consumer{Name: r.readName(&s.name, "consumer name"), SeenMs: int64(r.file.u64()), ActiveMs: Absent}
	if r.entry.Layout >= LayoutStream3 {
		s.consumer.ActiveMs = int64(r.file.u64())
	}
	if s.consumer.Pending = r.readCount(); r.err == nil {
		r.visitor.Consumer(&s.consumer)
		r.readRawIDs(s.consumer.Pending, Visitor.Owns)
	}
}

func (r *Reader) readIdempotency() {
	if seconds, maxSize := r.readNumber(), r.readNumber(); r.err == nil {
		r.visitor.Idempotency(seconds, maxSize)
	}
	for producers := r.readCount(); producers > 0 && r.err == nil; producers-- {
		if name := r.readName(&r.scratch.name, "producer name"); r.err == nil {
			r.visitor.Producer(name)
		}
		for messages := r.readCount(); messages > 0 && r.err == nil; messages-- {
			if message, id := r.readName(&r.scratch.name, "message id"), r.readID(); r.err == nil {
				r.visitor.Produced(message, id)
			}
		}
	}
	r.skipNumbers(2)
}
