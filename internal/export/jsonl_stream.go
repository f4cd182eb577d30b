package export

import (
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/parser"
)

// The parser says when a part of a stream starts, and never when it ends. So jsonlWriter.ending holds
// the text that would close the value from the present position. A new part writes the start of that
// text, until only the ending of its own list is left. These are the endings of the lists. They
// spell out a group's later lists, so that those come out empty if the group has none.
const (
	endOfItem = "]}" // an entry, consumer or producer, from within its own list

	afterEntries   = "]}"
	afterGroups    = "]}"
	afterNacked    = "]}" + afterGroups
	afterConsumers = `],"nacked":[` + afterNacked
	afterPending   = `],"consumers":[` + afterConsumers
	afterProducers = "]}}"
)

// moveTo writes the ending until only so much of it is left.
func (w *jsonlWriter) moveTo(left string) {
	w.raw(strings.TrimSuffix(w.ending, left))
	w.ending = left
}

// nextIn starts an item of the list that after follows.
func (w *jsonlWriter) nextIn(after string) {
	w.moveTo(after)
	w.separate()
}

func (w *jsonlWriter) id(prefix string, id parser.StreamID) {
	w.raw(prefix)
	w.buf = append(appendID(append(w.buf, '"'), id), '"')
}

func appendID(b []byte, id parser.StreamID) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(b, id.Ms, 10), '-'), id.Seq, 10)
}

func (w *jsonlWriter) StreamEntry(id parser.StreamID, _ int64) {
	w.nextIn(afterEntries)
	w.id(`{"id":`, id)
	w.raw(`,"fields":[`)
	w.ending = endOfItem + afterEntries
}

func (w *jsonlWriter) Stream(stream *parser.Stream) {
	w.moveTo(afterEntries)
	w.id(`],"last_id":`, stream.LastID)
	if w.entry.Layout != parser.LayoutStream1 {
		w.id(`,"max_deleted_id":`, stream.MaxDeletedID)
		w.uint(`,"entries_added":`, stream.EntriesAdded)
	}
	w.raw(`,"groups":[`)
	w.ending = afterGroups
}

func (w *jsonlWriter) Group(group *parser.Group) {
	w.nextIn(afterGroups)
	w.bytes(`{"name":`, group.Name)
	w.id(`,"last_delivered_id":`, group.LastDelivered)
	if group.EntriesRead != parser.Absent {
		w.int(`,"entries_read":`, group.EntriesRead)
	}
	w.raw(`,"pending":[`)
	w.ending = afterPending
}

func (w *jsonlWriter) Pending(pending *parser.Pending) {
	w.separate()
	w.id(`{"id":`, pending.ID)
	w.int(`,"delivered_ms":`, pending.DeliveredMs)
	w.uint(`,"deliveries":`, pending.Deliveries)
	w.raw("}")
}

func (w *jsonlWriter) Consumer(consumer *parser.Consumer) {
	w.nextIn(afterConsumers)
	w.bytes(`{"name":`, consumer.Name)
	w.int(`,"seen_ms":`, consumer.SeenMs)
	if consumer.ActiveMs != parser.Absent {
		w.int(`,"active_ms":`, consumer.ActiveMs)
	}
	w.raw(`,"pending":[`)
	w.ending = endOfItem + afterConsumers
}

func (w *jsonlWriter) Owns(id parser.StreamID) {
	w.separate()
	w.id("", id)
}

func (w *jsonlWriter) Nacked(id parser.StreamID) {
	w.moveTo(afterNacked)
	w.Owns(id)
}

func (w *jsonlWriter) Idempotency(seconds, maxSize uint64) {
	w.moveTo(afterGroups)
	w.uint(`],"idempotency":{"seconds":`, seconds)
	w.uint(`,"max_size":`, maxSize)
	w.raw(`,"producers":[`)
	w.ending = afterProducers
}

func (w *jsonlWriter) Producer(name []byte) {
	w.nextIn(afterProducers)
	w.bytes(`{"name":`, name)
	w.raw(`,"messages":[`)
	w.ending = endOfItem + afterProducers
}

func (w *jsonlWriter) Produced(message []byte, id parser.StreamID) {
	w.separate()
	w.bytes(`{"message":`, message)
	w.id(`,"id":`, id)
	w.raw("}")
}
