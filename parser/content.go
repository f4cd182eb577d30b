package parser

import "strconv"

// contentPiece is how much of a long string is held at a time.
const contentPiece = 64 << 10

// content is a window on the inside of one string of the file, expanded only
// as far as it is read. Until it is closed, nothing else may read the file.
type content struct {
	window
	stored  int64 // bytes of the string still in the file
	plain   int64 // bytes that have yet to enter the window
	storage []byte

	head  stringHead
	start int64 // offset of its stored bytes
}

func (r *Reader) openContent(head stringHead) *window {
	c, file := &r.content, &r.file
	c.pos, c.stored, c.plain = 0, 0, 0
	c.head, c.start = head, r.offset()
	if head.form == plainString && head.size <= int64(len(file.buf)-file.pos) {
		c.buf = file.take(int(head.size))
		return &c.window
	}
	if c.storage == nil {
		c.storage = make([]byte, lzfHistory+contentPiece+lzfSlack)
	}
	c.buf = c.storage[:0]
	if head.form == intString {
		c.buf = strconv.AppendInt(c.buf, head.number, 10)
	} else {
		c.stored, c.plain = head.stored, head.size
	}
	return &c.window
}

// closeContent skips what is left of the string, without expanding it.
func (r *Reader) closeContent() { r.file.skip(r.content.stored) }

func (c *content) unread() int64 { return c.plain + int64(len(c.buf)-c.pos) }

// faultOffset returns where to say that a fault lies. Inside a string, how far
// the file has been read depends on how it arrived, which must not show.
func (r *Reader) faultOffset() int64 {
	switch c, offset := &r.content, r.offset(); {
	case offset > c.start+c.head.stored:
		return offset
	case c.head.form == plainString:
		return c.start + c.head.size - c.unread()
	default:
		return c.start
	}
}

func (r *Reader) refillContent(want int) bool {
	c := &r.content
	if r.err != nil {
		return false
	}
	if c.plain == 0 {
		r.corrupt("an entry runs past the end of its packed block")
		return false
	}
	if len(c.buf) > maxPeek {
		want = contentPiece // more than a header is being read
	}
	if len(c.buf) > lzfHistory+contentPiece/2 {
		drop := len(c.buf) - lzfHistory
		c.buf, c.pos = c.buf[:copy(c.buf, c.buf[drop:])], c.pos-drop
	}
	goal := min(c.pos+want, lzfHistory+contentPiece)
	if c.head.form == lzfString {
		r.expandLZF(goal)
	} else {
		piece := r.file.piece(min(c.stored, int64(goal-len(c.buf))))
		c.buf = append(c.buf, piece...)
		c.stored -= int64(len(piece))
		c.plain = c.stored
	}
	return r.err == nil
}
