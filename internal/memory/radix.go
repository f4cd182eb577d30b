package memory

import (
	"math/bits"

	"github.com/rdblens/rdblens/parser"
)

// A radixTree sizes a rax from its keys in ascending order. It keeps only the
// branches on the path to the latest key.
//
// A branch is one node, with a byte of label and a pointer for each child. So is
// each run of bytes between branches, and each leaf:
//
//	"ab" -> [c x] -> "de" -> leaf     abcde
//	          `----> leaf             abx
type radixTree struct {
	release     *release
	isSet       bool // its keys have no values
	keys, nodes int64
	blocks      cost
	path        []branch

	length int // of the latest key
	id     parser.StreamID
	name   []byte
}

type branch struct {
	depth, children int
	run             int // bytes between its latest child's label and the next branch or leaf
	isKey           bool
}

func (t *radixTree) addID(id parser.StreamID) {
	shared := bits.LeadingZeros64(id.Ms ^ t.id.Ms)
	if shared == 64 {
		shared += bits.LeadingZeros64(id.Seq ^ t.id.Seq)
	}
	t.id = id
	t.add(shared/8, 16)
}

// addNumber adds a key of eight big-endian bytes.
func (t *radixTree) addNumber(n uint64) {
	shared := bits.LeadingZeros64(n ^ t.id.Ms)
	t.id.Ms = n
	t.add(shared/8, 8)
}

func (t *radixTree) addName(name []byte) {
	shared := 0
	for shared < min(len(name), len(t.name)) && name[shared] == t.name[shared] {
		shared++
	}
	t.name = append(t.name[:0], name...)
	t.add(shared, len(name))
}

// add adds a key that begins with shared bytes of the one before it.
func (t *radixTree) add(shared, length int) {
	switch {
	case t.keys == 0:
	case shared == length: // a repeat
		return
	case shared == t.length:
		t.path = append(t.path, branch{depth: shared, isKey: true})
	default:
		depth := t.closeBelow(shared)
		if len(t.path) == 0 || t.path[len(t.path)-1].depth < shared {
			t.path = append(t.path, branch{depth: shared})
		}
		t.attach(&t.path[len(t.path)-1], depth)
	}
	t.keys, t.length = t.keys+1, length
}

// closeBelow counts the latest leaf and the branches deeper than limit, and returns the depth of the topmost.
func (t *radixTree) closeBelow(limit int) (depth int) {
	t.node(0, 0, true)
	depth = t.length
	for last := len(t.path) - 1; last >= 0 && t.path[last].depth > limit; last-- {
		b := &t.path[last]
		if t.attach(b, depth); b.children == 1 { // a key that others continue: it starts their run
			t.node(1+b.run, 1, true)
		} else {
			t.runOf(b.run)
			t.node(b.children, b.children, b.isKey)
		}
		depth, t.path = b.depth, t.path[:last]
	}
	return depth
}

func (t *radixTree) attach(b *branch, childDepth int) {
	t.runOf(b.run)
	b.children, b.run = b.children+1, childDepth-b.depth-1
}

func (t *radixTree) runOf(length int) {
	if length > 0 {
		t.node(length, 1, false)
	}
}

// node counts a raxNode: header and label padded to a pointer, then its pointers.
func (t *radixTree) node(label, pointers int, isKey bool) {
	if isKey && !t.isSet {
		pointers++
	}
	t.nodes++
	t.blocks.add(t.release.block(int64((4+label+7)&^7 + pointerSize*pointers)))
}

// close counts the nodes that are still open.
func (t *radixTree) close() {
	if t.keys == 0 {
		t.node(0, 0, false)
	} else {
		t.runOf(t.closeBelow(-1))
	}
}

func (t *radixTree) reset() {
	*t = radixTree{release: t.release, isSet: t.isSet, path: t.path[:0], name: t.name[:0]}
}

// finish returns the tree's cost, and empties it.
func (t *radixTree) finish() cost {
	t.close()
	c := t.blocks.plus(exact(32))
	if !t.release.stream.measuresTrees {
		const perKey, perNode = 16, 4 + 30*pointerSize
		c = t.blocks.plus(t.release.block(24)).reportedAs(perKey*t.keys + perNode*t.nodes)
	}
	t.reset()
	return c
}
