package memory

import (
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// A list sizes a list. The nodes of a quicklist keep their bounds when loaded,
// and older layouts are pushed one element at a time.
type list struct {
	parser.NopVisitor
	model *Model
	listState
	// What compressing each of the latest nodes would save. The last ones stay as they are.
	savings []cost
}

type listState struct {
	layout   parser.Layout
	nodes    int64
	inNodes  int64 // elements
	total    cost
	lastNode node

	open     node // the one that elements are going into
	packer   packer
	elements cost // as a linked list
	count    int64
	longest  int64
}

type node struct {
	size, count int64
	compressed  int64 // bytes of LZF, if known
	bare        bool
}

func (l *list) begin(e *parser.Entry) {
	l.listState, l.savings = listState{layout: e.Layout}, l.savings[:0]
}

func (l *list) keepsNodes() bool {
	return l.layout == parser.LayoutQuicklist || l.layout == parser.LayoutQuicklistZiplists
}

func (l *list) Table(int64) parser.Detail { return parser.NoBytes }

func (l *list) Block(block *parser.Block) parser.Detail {
	m := l.model
	l.closeNode()
	if l.layout == parser.LayoutListZiplist && m.quicklists {
		return parser.NoBytes
	}
	if m.holdsAsIs(block.Format) {
		count := block.Count
		if count == parser.Absent {
			count = math.MaxUint16
		}
		l.addNode(node{size: block.Size, count: count, compressed: block.Stored, bare: block.Format == parser.Bare})
		return parser.NoElements
	}
	l.open.compressed = block.Stored // the other format compresses much the same
	return parser.NoBytes
}

func (l *list) Element(e *parser.Element) {
	m, length := l.model, e.Name.Len
	if !m.quicklists {
		const listNodeSize = 24
		l.elements.add(m.element(length).plus(m.sizeOf(listNodeSize)))
		l.count, l.longest = l.count+1, max(l.longest, length)
	} else if !l.keepsNodes() {
		const entryOverhead = 8 // the server's guess
		_, maxCount := m.nodeLimits()
		if l.open.count >= maxCount || l.packer.size+length+entryOverhead > m.safeNodeSize() {
			l.closeNode()
		}
		if m.bareNodes && length > m.safeNodeSize() {
			l.addNode(node{size: length, count: 1, bare: true})
			return
		}
	}
	if l.open.count == 0 {
		l.packer = m.newPacker()
	}
	l.packer.add(&e.Name)
	l.open.count++
}

func (l *list) closeNode() {
	if l.open.count > 0 {
		l.open.size = l.packer.size
		l.addNode(l.open)
	}
	l.open = node{}
}

func (l *list) addNode(n node) {
	if n.count == 0 {
		return
	}
	m := l.model
	l.total.add(m.blob(n.size).plus(m.sizeOf(m.quicklistNodeSize)))
	if depth := min(m.config.CompressDepth, math.MaxUint16); depth > 0 && l.nodes >= depth {
		saving := m.compressionSaving(n)
		if int64(len(l.savings)) < depth {
			l.savings = append(l.savings, saving)
		} else {
			oldest := &l.savings[l.nodes%depth]
			l.total, *oldest = l.total.minus(*oldest), saving
		}
	}
	l.nodes, l.inNodes, l.lastNode = l.nodes+1, l.inNodes+n.count, n
}

func (r *release) compressionSaving(n node) cost {
	const leastSize, leastGain = 48, 8
	if n.compressed == 0 || n.size < leastSize || n.compressed+leastGain >= n.size {
		return cost{}
	}
	compressed := r.blob(8 + n.compressed)
	if !r.listpacks {
		// The header is four bytes, and is what gets reported as the ziplist's length.
		compressed = r.block(4 + n.compressed).reportedAs(n.compressed)
	}
	return r.blob(n.size).minus(compressed)
}

func (l *list) finish(key cost) (cost, summary.Encoding) {
	m := l.model
	l.closeNode()
	if !m.quicklists {
		return l.beforeQuicklists()
	}
	maxSize, maxCount := m.nodeLimits()
	if only := l.lastNode; m.smallListpacks && l.nodes == 1 && l.layout != parser.LayoutListZiplist &&
		!only.bare && only.size <= maxSize && only.count <= maxCount {
		return m.blob(only.size), summary.EncodingListpack
	}
	total := l.total.plus(m.sizeOf(m.quicklistSize))
	samples := l.nodes
	if m.averagesListElements {
		samples = l.inNodes
	}
	total.reported -= m.averagingLoss(key, total.reported, l.total.reported, samples)
	return total, summary.EncodingQuicklist
}

func (l *list) beforeQuicklists() (cost, summary.Encoding) {
	const listSize, maxEntries, maxValue = 48, 512, 64
	m := l.model
	if l.layout == parser.LayoutListZiplist || m.packsTables && l.nodes == 1 && l.count <= maxEntries && l.longest <= maxValue {
		return m.blob(max(l.lastNode.size, m.newPacker().size)), summary.EncodingZiplist
	}
	if l.count == 0 { // nodes of a quicklist, which this server cannot read
		return l.total.plus(exact(listSize)), summary.EncodingLinkedList
	}
	return l.elements.plus(exact(listSize)), summary.EncodingLinkedList
}

// nodeLimits returns what list-max-listpack-size allows: a negative setting
// limits a node's bytes, and any other its elements.
func (m *Model) nodeLimits() (size, count int64) {
	if m.config.ListSize < 0 {
		return 2048 << min(-m.config.ListSize, 5), math.MaxInt64
	}
	return math.MaxInt64, max(m.config.ListSize, 1)
}

// safeNodeSize is the size at which pushes start a new node, whatever its count.
func (m *Model) safeNodeSize() int64 {
	if size, _ := m.nodeLimits(); m.config.ListSize < 0 {
		return size
	}
	return 8192
}
