package memory

import (
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// A stream sizes a stream. Servers write each of its radix trees in ascending order.
type stream struct {
	parser.NopVisitor
	model *Model
	total cost

	nodes, groups, pending, consumers, owned, producers radixTree

	begun, inGroup, inConsumer bool
	messages                   int64     // of the current producer
	allPending                 spill.IDs // of all groups
	pendingCount               int64     // of those
}

func (s *stream) begin() {
	if s.begun { // a filter dropped the last stream after it was read
		s.finish()
	}
	for _, tree := range [...]*radixTree{&s.nodes, &s.groups, &s.pending, &s.consumers, &s.owned, &s.producers} {
		tree.release = &s.model.release
	}
	s.total, s.begun = s.model.sizeOf(s.model.stream.size), true
	if s.model.stream.hidesStruct {
		s.total.reported = 0
	}
}

func (s *stream) Block(block *parser.Block) parser.Detail {
	s.nodes.addID(block.ID)
	s.total.add(s.model.allocation(block.Size, s.model.stream.roundsNodes))
	return parser.NoElements
}

func (s *stream) Group(group *parser.Group) {
	s.closeGroup()
	s.inGroup = true
	s.groups.addName(group.Name)
	s.total.add(s.model.sizeOf(s.model.stream.groupSize))
}

func (s *stream) Pending(entry *parser.Pending) {
	s.pending.addID(entry.ID)
	if s.model.stream.countsAll {
		s.allPending.Add(entry.ID)
		s.pendingCount++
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
	s.total.add(name.plus(s.model.sizeOf(m.stream.consumerSize)))
}

func (s *stream) Owns(id parser.StreamID) { s.owned.addID(id) }

func (s *stream) closeConsumer() {
	if s.inConsumer {
		s.total.add(s.owned.finish())
	}
	s.inConsumer = false
}

func (s *stream) closeGroup() {
	if s.closeConsumer(); s.inGroup {
		s.total.add(s.model.sizeOf(s.model.stream.pendingSize).times(s.pending.keys))
		s.total.add(s.pending.finish())
		s.addNames(&s.consumers, s.model.stream.countsAll)
	}
	s.inGroup = false
}

func (s *stream) addNames(names *radixTree, reported bool) {
	c := names.finish()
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
		s.total.add(s.model.sizeOf(producerSize).plus(s.model.unreported(s.model.tableSize)))
	}
}

func (s *stream) Produced(message []byte, _ parser.StreamID) {
	const entrySize = 32
	if s.model.stream.idempotency {
		s.messages++
		s.total.add(s.model.block(entrySize + int64(len(message))))
	}
}

func (s *stream) closeProducer() {
	if s.messages > 0 {
		s.total.add(hidden(s.model.array(s.model.slotsFor(s.messages), s.messages, true).real))
	}
	s.messages = 0
}

// finish returns the cost, which is rough if the pending IDs could not be kept.
func (s *stream) finish() (total cost, rough bool) {
	layout := &s.model.stream
	s.begun = false
	s.closeGroup()
	s.closeProducer()
	s.total.add(s.nodes.finish())
	if s.groups.keys > 0 {
		s.addNames(&s.groups, layout.countsAll)
	}
	if s.producers.keys > 0 {
		s.addNames(&s.producers, layout.countsProducers)
	}
	if s.pendingCount > 0 {
		rough = s.addPendingIndex() != nil
	}
	return s.total, rough
}

// addPendingIndex adds the tree in which Redis 8 lists, for each pending ID, the groups that hold it.
func (s *stream) addPendingIndex() error {
	const listSize, listNodeSize = 48, 24
	s.total.add(s.model.unreported(listNodeSize).times(s.pendingCount))
	defer s.allPending.Close()
	for ids := s.allPending.Merge(s.allPending.TakeRuns()); !ids.Empty(); {
		s.pending.addID(ids.Take())
	}
	s.total.add(hidden(listSize * s.pending.keys))
	s.total.add(s.pending.finish())
	s.pendingCount = 0
	return s.allPending.Err()
}
