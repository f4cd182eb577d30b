package memory

import (
	"sort"

	"github.com/rdblens/rdblens/parser"
)

// A stream sizes a stream. Servers write each of its radix trees in ascending order.
type stream struct {
	parser.NopVisitor
	model *Model
	total cost

	nodes, groups, pending, consumers, owned, producers radixTree

	begun, inGroup, inConsumer bool
	messages                   int64 // of the current producer
	allPending                 idList
}

func (s *stream) begin() {
	if s.begun { // a filter dropped the last stream after it was read
		s.finish()
	}
	s.total, s.begun = sizeOf(s.model.stream.size), true
}

func (s *stream) Block(block *parser.Block) parser.Detail {
	s.nodes.addID(block.ID)
	s.total.add(allocation(block.Size, s.model.stream.roundsNodes))
	return parser.NoElements
}

func (s *stream) Group(group *parser.Group) {
	s.closeGroup()
	s.inGroup = true
	s.groups.addName(group.Name)
	s.total.add(sizeOf(s.model.stream.groupSize))
}

func (s *stream) Pending(entry *parser.Pending) {
	s.pending.addID(entry.ID)
	if s.model.stream.countsAll {
		s.allPending.add(entry.ID)
	}
}

func (s *stream) Consumer(consumer *parser.Consumer) {
	s.closeConsumer()
	s.inConsumer = true
	s.consumers.addName(consumer.Name)
	m, length := s.model, int64(len(consumer.Name))
	name := m.sds(length)
	if !m.stream.countsAll {
		name.reported = length
	}
	s.total.add(name.plus(sizeOf(m.stream.consumerSize)))
}

func (s *stream) Owns(id parser.StreamID) { s.owned.addID(id) }

func (s *stream) closeConsumer() {
	if s.inConsumer {
		s.total.add(s.owned.finish(&s.model.release))
	}
	s.inConsumer = false
}

func (s *stream) closeGroup() {
	if s.closeConsumer(); s.inGroup {
		s.total.add(sizeOf(s.model.stream.pendingSize).times(s.pending.keys))
		s.total.add(s.pending.finish(&s.model.release))
		s.addNames(&s.consumers, s.model.stream.countsAll)
	}
	s.inGroup = false
}

func (s *stream) addNames(names *radixTree, reported bool) {
	c := names.finish(&s.model.release)
	if !reported {
		c.reported = 0
	}
	s.total.add(c)
}

func (s *stream) Producer(name []byte) {
	const producerSize = 24
	if s.model.stream.idempotency {
		s.closeProducer()
		s.producers.addName(name)
		s.total.add(exact(producerSize).plus(hidden(s.model.tableSize)))
	}
}

func (s *stream) Produced(message []byte, _ parser.StreamID) {
	const entrySize = 32
	if s.model.stream.idempotency {
		s.messages++
		s.total.add(exact(sizeClass(entrySize + int64(len(message)))))
	}
}

func (s *stream) closeProducer() {
	if s.messages > 0 {
		s.total.add(hidden(s.model.array(s.model.slotsFor(s.messages), s.messages, true).real))
	}
	s.messages = 0
}

func (s *stream) finish() cost {
	layout := &s.model.stream
	s.begun = false
	s.closeGroup()
	s.closeProducer()
	s.total.add(s.nodes.finish(&s.model.release))
	if s.groups.keys > 0 {
		s.addNames(&s.groups, layout.countsAll)
	}
	if s.producers.keys > 0 {
		s.addNames(&s.producers, layout.countsProducers)
	}
	if s.allPending.count > 0 {
		s.addPendingIndex()
	}
	return s.total
}

// addPendingIndex adds the tree in which Redis 8 lists, for each pending ID, the groups that hold it.
func (s *stream) addPendingIndex() {
	const listSize, listNodeSize = 48, 24
	ids := &s.allPending
	if ids.unsorted {
		sort.Sort(ids)
	}
	for i := range ids.count {
		s.pending.addID(*ids.at(i))
	}
	s.total.add(hidden(listSize*s.pending.keys + listNodeSize*int64(ids.count)))
	s.total.add(s.pending.finish(&s.model.release))
	*ids = idList{chunks: []*idChunk{ids.chunks[0]}}
}

// An idList grows by chunks, so that it never holds two copies of itself.
type idList struct {
	chunks   []*idChunk
	count    int
	unsorted bool
}

const chunkIDs = 1024

type idChunk [chunkIDs]parser.StreamID

func (l *idList) add(id parser.StreamID) {
	if l.count == len(l.chunks)*chunkIDs {
		l.chunks = append(l.chunks, new(idChunk))
	}
	l.unsorted = l.unsorted || l.count > 0 && id.Less(*l.at(l.count - 1))
	*l.at(l.count) = id
	l.count++
}

func (l *idList) at(i int) *parser.StreamID { return &l.chunks[i/chunkIDs][i%chunkIDs] }

func (l *idList) Len() int           { return l.count }
func (l *idList) Less(i, j int) bool { return l.at(i).Less(*l.at(j)) }
func (l *idList) Swap(i, j int)      { *l.at(i), *l.at(j) = *l.at(j), *l.at(i) }
