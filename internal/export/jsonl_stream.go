package export

import (
	"strconv"

	"github.com/rdblens/rdblens/parser"
)

// nesting is the list of a stream's JSON that is open. The parser says when a
// part starts and never when it ends, so each part first closes the one before.
type nesting uint8

const (
	inEntries nesting = iota
	inFields
	inGroups
	inPending
	inConsumers
	inOwned
	inNacked
	inProducers
	inMessages
)

// leave closes the open list and the object that holds it, unless that is the
// stream itself. Parts that a group lacks are written as empty lists.
func (w *jsonlWriter) leave() {
	switch w.nesting {
	case inFields:
		w.raw("]}")
		w.nesting = inEntries
	case inPending, inConsumers, inOwned:
		w.enterNacked()
		fallthrough
	case inNacked:
		w.raw("]}")
		w.nesting = inGroups
	case inMessages:
		w.raw("]}")
		w.nesting = inProducers
	default:
	}
}

func (w *jsonlWriter) enterConsumers() {
	switch w.nesting {
	case inPending:
		w.raw(`],"consumers":[`)
	case inOwned:
		w.raw("]}")
	default:
	}
	w.nesting = inConsumers
}

func (w *jsonlWriter) enterNacked() {
	if w.nesting != inNacked {
		w.enterConsumers()
		w.raw(`],"nacked":[`)
		w.nesting = inNacked
	}
}

func (w *jsonlWriter) endStream() {
	if w.leave(); w.nesting == inProducers {
		w.raw("]}}")
	} else {
		w.raw("]}")
	}
	w.nesting = inEntries
}

// open starts the next object of the enclosing list.
func (w *jsonlWriter) open(next nesting) {
	w.leave()
	w.separate()
	w.nesting = next
}

func (w *jsonlWriter) id(prefix string, id parser.StreamID) {
	w.raw(prefix)
	w.buf = append(appendID(append(w.buf, '"'), id), '"')
}

func appendID(b []byte, id parser.StreamID) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(b, id.Ms, 10), '-'), id.Seq, 10)
}

func (w *jsonlWriter) StreamEntry(id parser.StreamID, _ int64) {
	w.open(inFields)
	w.id(`{"id":`, id)
	w.raw(`,"fields":[`)
}

func (w *jsonlWriter) Stream(stream *parser.Stream) {
	w.leave()
	w.id(`],"last_id":`, stream.LastID)
	if w.entry.Layout != parser.LayoutStream1 {
		w.id(`,"max_deleted_id":`, stream.MaxDeletedID)
		w.uint(`,"entries_added":`, stream.EntriesAdded)
	}
	w.raw(`,"groups":[`)
	w.nesting = inGroups
}

func (w *jsonlWriter) Group(group *parser.Group) {
	w.open(inPending)
	w.bytes(`{"name":`, group.Name)
	w.id(`,"last_delivered_id":`, group.LastDelivered)
	if group.EntriesRead != parser.Absent {
		w.int(`,"entries_read":`, group.EntriesRead)
	}
	w.raw(`,"pending":[`)
}

func (w *jsonlWriter) Pending(pending *parser.Pending) {
	w.separate()
	w.id(`{"id":`, pending.ID)
	w.int(`,"delivered_ms":`, pending.DeliveredMs)
	w.uint(`,"deliveries":`, pending.Deliveries)
	w.raw("}")
}

func (w *jsonlWriter) Consumer(consumer *parser.Consumer) {
	w.enterConsumers()
	w.separate()
	w.bytes(`{"name":`, consumer.Name)
	w.int(`,"seen_ms":`, consumer.SeenMs)
	if consumer.ActiveMs != parser.Absent {
		w.int(`,"active_ms":`, consumer.ActiveMs)
	}
	w.raw(`,"pending":[`)
	w.nesting = inOwned
}

func (w *jsonlWriter) Owns(id parser.StreamID) {
	w.separate()
	w.id("", id)
}

func (w *jsonlWriter) Nacked(id parser.StreamID) {
	w.enterNacked()
	w.Owns(id)
}

func (w *jsonlWriter) Idempotency(seconds, maxSize uint64) {
	w.leave()
	w.uint(`],"idempotency":{"seconds":`, seconds)
	w.uint(`,"max_size":`, maxSize)
	w.raw(`,"producers":[`)
	w.nesting = inProducers
}

func (w *jsonlWriter) Producer(name []byte) {
	w.open(inMessages)
	w.bytes(`{"name":`, name)
	w.raw(`,"messages":[`)
}

func (w *jsonlWriter) Produced(message []byte, id parser.StreamID) {
	w.separate()
	w.bytes(`{"message":`, message)
	w.id(`,"id":`, id)
	w.raw("}")
}
