package parser

import "github.com/rdblens/rdblens/internal/records"

// listpackRoom is enough for the head of any entry, or for the whole of an integer.
const listpackRoom = 12

// readStreamBatch reads as a batch the next live entries that have their node's fields and short
// values, and reports whether there were any. It takes only entries that lie whole in the window,
// so that the window does not slide and the batch can return to them.
func (r *Reader) readStreamBatch(c *cursor, detail Detail, visitor batchVisitor) bool {
	s, count := &r.scratch, 0
	fields := len(s.fields)
	for ; fields > 0 && (count+1)*fields <= len(s.lengths); count++ {
		start := c.pos
		if !r.measureStreamEntry(c, s.lengths[count*fields:][:fields]) {
			c.pos = start
			break
		}
		s.starts[count] = int32(start)
	}
	if r.err != nil || count == 0 {
		return r.err != nil
	}
	s.batch = batch{lengths: s.lengths[:count*fields], fields: s.fields, strings: fields, reader: r, detail: detail, starts: s.starts[:count]}
	visitor.Batch(&s.batch)
	return true
}

// measureStreamEntry steps over an entry, and reports whether it is one for a batch.
func (r *Reader) measureStreamEntry(c *cursor, lengths []int64) bool {
	if len(c.buf)-c.pos < 4*listpackRoom || c.buf[c.pos] != entrySameFields {
		return false
	}
	c.pos += 2
	r.readIntEntry(c) // the ID
	r.readIntEntry(c)
	for i := 0; i < len(lengths) && r.err == nil; i++ {
		if size := int(c.buf[c.pos] ^ 0x80); size < 64 && size+2*listpackRoom <= len(c.buf)-c.pos { // short text, as most values are
			lengths[i], c.pos = int64(size), c.pos+size+2
			continue
		}
		head := r.readListpackHead(c.window)
		if head.size >= records.ElementLength || int(head.size)+2*listpackRoom > len(c.buf)-c.pos {
			return false
		}
		if lengths[i] = head.size; head.isInt {
			lengths[i] = decimalLength(head.number)
		}
		c.pos += int(head.size)
		finishListpackEntry(c.window, head.tail)
	}
	r.readIntEntry(c)
	return r.err == nil
}

func (b *batch) visitEntry(i int, visitor Visitor) {
	c := cursor{window: &b.reader.content.window, format: Listpack}
	end := c.pos
	c.pos = int(b.starts[i])
	b.reader.readStreamEntry(&c, b.detail, visitor)
	c.pos = end
}
