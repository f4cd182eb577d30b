package parser

import "slices"

// A cursor steps through the entries of a packed block. A hash or sorted set
// takes several entries for each element.
type cursor struct {
	*window
	format BlockFormat
	width  int   // of an intset's integers
	index  int64 // of the next entry
}

// An entryHead is an integer, or the size of the string that comes next.
type entryHead struct {
	isInt  bool
	number int64
	size   int64
	tail   int64 // see finishListpackEntry; in a zipmap, the unused bytes after a value
}

const blockEnd = 0xff

// openBlock reads a block's header, and returns its number of entries or Absent.
func (r *Reader) openBlock(head stringHead, format BlockFormat) (c cursor, entries int64) {
	c = cursor{window: r.openContent(head), format: format}
	size := head.size
	switch format {
	case Listpack:
		size, entries = readListpackHeader(c.window)
	case Ziplist:
		size, entries = readZiplistHeader(c.window)
	case Intset:
		size, entries = r.readIntsetHeader(&c)
	case Zipmap:
		entries = readZipmapHeader(c.window)
	}
	if size != head.size {
		r.corrupt("a packed block of %d bytes says that it has %d", head.size, size)
	} else if entries > size {
		r.corrupt("a packed block of %d bytes cannot hold %d entries", size, entries)
	}
	return c, entries
}

// atEnd reports whether the entries have ended, and if so checks that the block has too.
func (r *Reader) atEnd(c *cursor) bool {
	if c.format == Intset {
		return r.content.unread() == 0 || r.err != nil
	}
	if c.pos < len(c.buf) && c.buf[c.pos] != blockEnd || c.peek(1)[0] != blockEnd {
		return r.err != nil
	}
	if r.content.unread() != 1 {
		r.corrupt("a packed block ends before its stated size")
	}
	return true
}

func (r *Reader) readEntryHead(c *cursor) entryHead {
	c.index++
	switch c.format {
	case Listpack:
		return r.readListpackHead(c.window)
	case Ziplist:
		return r.readZiplistHead(c.window)
	case Intset:
		return entryHead{isInt: true, number: c.signed(c.width)}
	}
	return r.readZipmapHead(c.window, c.index%2 == 0)
}

func (r *Reader) readEntry(c *cursor, text *Text, buffer *[]byte, detail Detail) {
	head := r.readEntryHead(c)
	if head.isInt {
		text.setInt(head.number, buffer, detail)
	} else if r.content.plain == 0 && head.size <= int64(min(Detail(len(c.buf)-c.pos), max(detail, longestInt))) {
		// The window holds the rest of the block, and so will not move.
		text.setBytes(slices.Clip(c.take(int(head.size))))
	} else {
		text.read(c.window, head.size, buffer, detail)
	}
	if c.format == Listpack {
		finishListpackEntry(c.window, head.tail)
	} else {
		c.skip(head.tail)
	}
}

func (r *Reader) readIntEntry(c *cursor) int64 {
	// Most of a stream's entries are flags and small differences: one byte and its back-length.
	if c.format == Listpack && c.pos+2 <= len(c.buf) && c.buf[c.pos] < 0x80 {
		c.index++
		c.pos += 2
		return int64(c.buf[c.pos-2])
	}
	var text Text
	if r.readEntry(c, &text, &r.scratch.extra, NoBytes); !text.IsInt {
		r.corrupt("a packed block has text where a number belongs")
	}
	return text.Int
}

// readBlock reads one block and adds its elements to the entry. For a list node
// of a single element it returns that element's length, otherwise Absent.
func (r *Reader) readBlock(format BlockFormat) (soleLength int64) {
	e, block, head := &r.entry, &r.scratch.block, r.readStringHead()
	if r.skimming {
		r.file.skip(head.stored)
		return Absent
	}
	c, entries := r.openBlock(head, format)
	var fields []Text
	if e.Layout == LayoutTemplateListpack {
		fields = r.template(uint64(r.readIntEntry(&c)))
	}
	block.describe(format, head)
	block.Count = r.elementsIn(entries)
	if r.err != nil {
		return Absent
	}
	soleLength = Absent
	detail := r.visitor.Block(block)
	switch {
	case detail != NoElements || entries == Absent:
		r.walkBlock(&c, fields, detail)
		if entries != Absent && entries != c.index {
			r.corrupt("a packed block holds %d entries but says %d", c.index, entries)
		}
		if entries == 1 {
			soleLength = r.scratch.element.Name.Len
		}
		entries = c.index
	case entries == 1 && e.Type == TypeList:
		first := r.readEntryHead(&c)
		if soleLength = first.size; first.isInt {
			soleLength = decimalLength(first.number)
		} else if soleLength > r.content.unread() {
			r.corrupt("an entry runs past the end of its packed block")
		}
	}
	e.Elements += r.elementsIn(entries)
	r.closeContent()
	return soleLength
}

func (b *Block) describe(format BlockFormat, head stringHead) {
	*b = Block{Format: format, Size: head.size, Count: Absent}
	if head.form == lzfString {
		b.Stored = head.stored
	}
}

func (r *Reader) elementsIn(entries int64) int64 {
	e := &r.entry
	var count, odd int64
	switch {
	case entries == Absent, e.Type == TypeList, e.Type == TypeSet:
		return entries
	case e.Layout == LayoutTemplateListpack:
		return max(entries-1, 0)
	case e.Layout.HasFieldTTLs():
		count, odd = entries/3, entries%3
	default:
		count, odd = entries/2, entries%2
	}
	if odd != 0 {
		r.corrupt("a packed %s cannot have %d entries", e.Type, entries)
	}
	return count
}

func (r *Reader) walkBlock(c *cursor, fields []Text, detail Detail) {
	const longestScore = 256
	e, s := &r.entry, &r.scratch
	element := &s.element
	*element = Element{}
	for !r.atEnd(c) {
		if e.Layout != LayoutTemplateListpack {
			r.readEntry(c, &element.Name, &s.name, detail)
		} else if len(fields) > 0 {
			element.Name, fields = fields[0], fields[1:]
		} else {
			r.corrupt("a hash has more values than its template has fields")
		}
		switch e.Type {
		case TypeHash:
			r.readEntry(c, &element.Value, &s.value, detail)
			if e.Layout.HasFieldTTLs() {
				element.ExpiresMs = r.readIntEntry(c)
			}
		case TypeZSet:
			if r.readEntry(c, &element.Value, &s.value, longestScore); element.Value.IsInt {
				element.Score = float64(element.Value.Int)
			} else {
				element.Score = r.parseScore(element.Value.Bytes)
			}
		}
		if r.err == nil && detail != NoElements {
			r.visitor.Element(element)
		}
	}
}
