package parser

// A quicklist is a count of nodes and then the nodes: ziplists up to Redis 6.2,
// and since then a container number and either one bare element or a listpack.

const (
	containerBare   = 1
	containerPacked = 2
)

func (r *Reader) readQuicklist() {
	// The largest element is known if it has a node to itself and no shared node is as large.
	largestAlone, largestShared := int64(Absent), int64(0)
	for nodes := r.readCount(); nodes > 0 && r.err == nil; nodes-- {
		if soleLength := r.readListNode(); soleLength == Absent {
			largestShared = max(largestShared, r.scratch.block.Size)
		} else {
			largestAlone = max(largestAlone, soleLength)
		}
	}
	if largestAlone >= largestShared {
		r.entry.Largest = largestAlone
	}
}

func (r *Reader) readListNode() (soleLength int64) {
	if r.entry.Layout == LayoutQuicklistZiplists {
		return r.readBlock(Ziplist)
	}
	switch container := r.readNumber(); container {
	case containerPacked:
		return r.readBlock(Listpack)
	case containerBare:
		return r.readBareNode()
	default:
		r.corrupt("list node container %d", container)
		return Absent
	}
}

func (r *Reader) readBareNode() (size int64) {
	s, head := &r.scratch, r.readStringHead()
	if r.err != nil {
		return Absent
	}
	s.block.describe(Bare, head)
	s.block.Count, s.element = 1, Element{}
	detail := r.visitor.Block(&s.block)
	r.readStringBody(head, &s.element.Name, &s.name, detail)
	if r.err == nil && detail != NoElements {
		r.visitor.Element(&s.element)
	}
	r.entry.Elements++
	return head.size
}
