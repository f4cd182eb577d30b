package parser

// Each operation of LZF has to wait for the one before, so the nodes of a long
// list or stream are expanded several side by side, in half the time.

const (
	lzfLanes = 4
	// Larger nodes than these are expanded one at a time.
	lzfLaneStored = 32 << 10
	lzfLaneSize   = 64 << 10
	// The assembly checks the size only after an operation of over 32 bytes. Others make at most 32 from 3.
	lzfLaneRoom = lzfLaneSize + lzfLaneStored*32/3 + lzfSlack
)

// An lzfLane is one node that is expanded ahead. The assembly knows this layout.
type lzfLane struct {
	in, out      []byte // in goes on for lzfLongestOp bytes past the node
	used, end    int
	stored, size int
	offset       int64 // of in, in the file
}

// expandedNodes holds the nodes from next up to count, already expanded.
type expandedNodes struct {
	lanes       [lzfLanes]lzfLane
	next, count int
	wanted      bool // the latest node was read to its end, so the next ones will be
}

// expandAhead expands the next nodes, of which so many are left, if they are
// wanted, compressed and at hand. skipLead moves past what comes before a node's
// string, which must be short. Any damage is left for the usual reading to find.
func (r *Reader) expandAhead(left int64, skipLead func(*Reader)) {
	x, file := &r.expanded, &r.file
	if !canExpandLanes || !x.wanted || left < lzfLanes || x.next < x.count {
		return
	}
	start, found := file.pos, 0
	for ; found < lzfLanes && len(file.buf)-file.pos > maxPeek; found++ {
		skipLead(r)
		head := r.readStringHead()
		if r.err != nil || head.form != lzfString || head.size > lzfLaneSize || head.stored > int64(min(lzfLaneStored, len(file.buf)-file.pos-lzfLongestOp)) {
			break
		}
		lane := &x.lanes[found]
		lane.in, lane.used, lane.end = file.buf[file.pos:], 0, 0
		lane.stored, lane.size, lane.offset = int(head.stored), int(head.size), r.offset()
		file.pos += lane.stored
	}
	if file.pos, r.err = start, nil; found == lzfLanes {
		x.expand()
	}
}

func (x *expandedNodes) expand() {
	if x.lanes[0].out == nil {
		room := make([]byte, lzfLanes*lzfLaneRoom)
		for i := range x.lanes {
			x.lanes[i].out = room[i*lzfLaneRoom:][:lzfLaneRoom]
		}
	}
	decodeLZFLanes(&x.lanes)
	for x.next, x.count = 0, 0; x.count < lzfLanes; x.count++ {
		lane := &x.lanes[x.count]
		used, end := decodeLZF(lane.out, lane.end, lane.size, lane.in[lane.used:])
		if lane.used+used != lane.stored || end != lane.size {
			return
		}
	}
}

// take returns the expansion of the LZF data at an offset, or nil.
func (x *expandedNodes) take(offset int64) []byte {
	for ; x.next < x.count && x.lanes[x.next].offset <= offset; x.next++ {
		if lane := &x.lanes[x.next]; lane.offset == offset {
			x.next++
			return lane.out[:lane.size]
		}
	}
	return nil
}
