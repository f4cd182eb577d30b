package inspect

import (
	"cmp"

	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Stream describes a stream's entries and consumer groups.
type Stream struct {
	Span       *Span   `json:"span,omitempty"` // nil if it has no entries
	GroupCount int64   `json:"group_count"`
	Pending    int64   `json:"pending"` // over all groups
	Groups     []Group `json:"groups"`  // most pending entries first
}

// A Span runs from a stream's first live entry to its last. The times are
// those in the IDs, which are Unix milliseconds unless the application chose them.
type Span struct {
	FirstID string `json:"first_id"`
	LastID  string `json:"last_id"`
	FirstMs uint64 `json:"first_ms"`
	LastMs  uint64 `json:"last_ms"`
}

// A Group is a consumer group.
type Group struct {
	Name          keyname.Text `json:"name"`
	LastDelivered string       `json:"last_delivered_id"`
	Lag           *int64       `json:"lag,omitempty"` // entries yet to be read, if the dump shows it
	Pending       int64        `json:"pending"`
	Oldest        *Pending     `json:"oldest_pending,omitempty"`
	MaxDeliveries uint64       `json:"max_deliveries"` // of any pending entry
	ConsumerCount int64        `json:"consumer_count"`
	Consumers     []Consumer   `json:"consumers"` // most pending entries first
}

// Pending is an entry that was delivered and not acknowledged.
type Pending struct {
	ID          string        `json:"id"`
	DeliveredMs int64         `json:"delivered_ms"` // the last time
	Deliveries  uint64        `json:"deliveries"`
	Consumer    *keyname.Text `json:"consumer,omitempty"` // nil if it was released
}

// A Consumer is a member of a group.
type Consumer struct {
	Name    keyname.Text `json:"name"`
	Pending int64        `json:"pending"`
	SeenMs  int64        `json:"seen_ms"`
}

// A groupCollector is the part of the visitor that follows consumer groups.
type groupCollector struct {
	parser.NopVisitor
	top            int
	count, pending int64
	groups         *shortlist.List[Group]

	group     *Group // being read
	oldest    parser.StreamID
	consumer  keyname.Text
	consumers *shortlist.List[Consumer]
}

func newGroupCollector(top int) groupCollector {
	return groupCollector{top: top, groups: shortlist.New(top, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Pending, a.Pending), cmp.Compare(a.Name, b.Name))
	})}
}

func (c *groupCollector) Group(g *parser.Group) {
	c.closeGroup()
	c.count++
	c.pending += g.Pending
	c.group = &Group{Name: excerpt(g.Name, nameShown).Text, LastDelivered: g.LastDelivered.String(), Pending: g.Pending}
	if g.Lag != parser.Absent {
		c.group.Lag = new(g.Lag)
	}
	c.consumers = shortlist.New(c.top, func(a, b Consumer) int {
		return cmp.Or(cmp.Compare(b.Pending, a.Pending), cmp.Compare(a.Name, b.Name))
	})
}

func (c *groupCollector) Pending(p *parser.Pending) {
	if c.group.Oldest == nil {
		c.oldest = p.ID
		c.group.Oldest = &Pending{ID: p.ID.String(), DeliveredMs: p.DeliveredMs, Deliveries: p.Deliveries}
	}
	c.group.MaxDeliveries = max(c.group.MaxDeliveries, p.Deliveries)
}

func (c *groupCollector) Consumer(consumer *parser.Consumer) {
	c.consumer = excerpt(consumer.Name, nameShown).Text
	c.group.ConsumerCount++
	c.consumers.Add(Consumer{Name: c.consumer, Pending: consumer.Pending, SeenMs: consumer.SeenMs})
}

func (c *groupCollector) Owns(id parser.StreamID) {
	if c.group.Oldest != nil && id == c.oldest {
		c.group.Oldest.Consumer = new(c.consumer)
	}
}

func (c *groupCollector) closeGroup() {
	if c.group != nil {
		c.group.Consumers = c.consumers.Sorted()
		c.groups.Add(*c.group)
		c.group = nil
	}
}

func (c *groupCollector) stream() *Stream {
	c.closeGroup()
	return &Stream{GroupCount: c.count, Pending: c.pending, Groups: c.groups.Sorted()}
}
