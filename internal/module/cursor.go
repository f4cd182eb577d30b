package module

import "github.com/rdblens/rdblens/parser"

// A cursor reads the open string of a module's data. Past its end, it rejects the data and gives zeros.
type cursor struct {
	in  *parser.ModuleData
	buf []byte
	pos int
}

// more reports whether a byte is at hand, fetching the next piece if need be.
func (c *cursor) more() bool { return c.pos < len(c.buf) || c.fetch() }

func (c *cursor) fetch() bool {
	c.buf, c.pos = c.in.Piece(), 0
	return len(c.buf) > 0
}

func (c *cursor) byte() byte {
	if !c.more() {
		c.in.Reject()
		return 0
	}
	c.pos++
	return c.buf[c.pos-1]
}

func (c *cursor) bigEndian(size int) (n uint64) {
	for range size {
		n = n<<8 | uint64(c.byte())
	}
	return n
}

func (c *cursor) littleEndian(size int) (n uint64) {
	for i := range size {
		n |= uint64(c.byte()) << (8 * i)
	}
	return n
}

// piece returns as many of the next bytes as are at hand.
func (c *cursor) piece(most int64) []byte {
	if most > 0 && !c.more() {
		c.in.Reject()
	}
	start := c.pos
	c.pos += int(min(int64(len(c.buf)-start), most))
	return c.buf[start:c.pos]
}

func (c *cursor) skip(size int64) {
	for size > 0 && c.in.OK() {
		size -= int64(len(c.piece(size)))
	}
}
