package parser

// Batches of a listpack hold what lies wholly in the window and is plainly
// well formed. Anything else is left to be read by itself.

// listpackRoom is enough for the head of any entry, or for the whole of an integer.
const listpackRoom = 12

// skipListpackValue returns the length of the value at pos and the position after
// it, which may be past the end of buf; or a length of Absent.
func (r *Reader) skipListpackValue(buf []byte, pos int) (length, next int) {
	if length, next = skipListpackText(buf, pos); length != Absent || pos+listpackRoom > len(buf) || listpackIntSizes[buf[pos]] == 0 {
		return length, next
	}
	w := &r.content.window
	start := w.pos
	w.pos = pos
	length = int(decimalLength(r.readListpackHead(w).number))
	next, w.pos = w.pos+1, start
	return length, next
}

// skipListpackText is skipListpackValue for a string with a size of 6 or 12
// bits. Sizes often straddle the two, so both take one path.
func skipListpackText(buf []byte, pos int) (length, next int) {
	if uint(pos+1) >= uint(len(buf)) || !listpackIsText[buf[pos]] {
		return Absent, pos
	}
	first, second := int(buf[pos]), int(buf[pos+1])
	long := -(first >> 6 & 1)
	length = first&0x3f&^long | (first&0x0f<<8|second)&long
	if next = pos + 2 - long + length; length >= 0x80-2 {
		if next > len(buf) || buf[next-1] == 0 {
			return Absent, pos
		}
		next++
	}
	return length, next
}

var listpackIsText, listpackIntSizes = func() (isText [256]bool, intSizes [256]uint8) {
	for first := range 256 {
		switch {
		case first < 0x80:
			intSizes[first] = 2
		case first < 0xc0, 0xe0 <= first && first < 0xf0:
			isText[first] = true
		case first < 0xe0:
			intSizes[first] = 3
		case 0xf1 <= first && first <= 0xf4:
			intSizes[first] = 2 + listpackIntWidths[first-0xf1]
		}
	}
	return isText, intSizes
}()

// readListBatch reads the next elements of a list as a batch, and reports whether it could.
func (r *Reader) readListBatch(c *cursor, detail Detail, visitor BatchVisitor) bool {
	s, buf, pos, count := &r.scratch, c.buf, c.pos, 0
	for ; count < len(s.lengths); count++ {
		length, next := skipListpackText(buf, pos)
		if length == Absent {
			length, next = r.skipListpackValue(buf, pos)
		}
		if length == Absent || next > len(buf) {
			break
		}
		s.lengths[count], s.starts[count], pos = int64(length), int32(pos), next
	}
	c.pos, c.index = pos, c.index+int64(count)
	return r.givePackedBatch(count, nil, detail, visitor)
}

// readStreamBatch is readListBatch for the live entries that have their node's fields.
func (r *Reader) readStreamBatch(c *cursor, detail Detail, visitor BatchVisitor) bool {
	s, buf, count := &r.scratch, c.buf, 0
	fields := len(s.fields)
entries:
	for used := 0; fields > 0 && used+fields <= len(s.lengths); count++ {
		pos := c.pos
		if pos >= len(buf) || buf[pos] != entrySameFields {
			break
		}
		pos = skipListpackInt(buf, skipListpackInt(buf, pos+2)) // the ID
		for range fields {
			var length, next int
			if uint(pos) < uint(len(buf)) && buf[pos]>>6 == 2 { // short text, as most values are
				length = int(buf[pos] & 0x3f)
				next = pos + 2 + length
			} else if length, next = r.skipListpackValue(buf, pos); length == Absent {
				break entries
			}
			s.lengths[used], used, pos = int64(length), used+1, next
		}
		if pos = skipListpackInt(buf, pos); pos > len(buf) {
			break
		}
		s.starts[count], c.pos = int32(c.pos), pos
	}
	return r.givePackedBatch(count, s.fields, detail, visitor)
}

// skipListpackInt returns the position after the integer at pos, or else one past the end of buf.
func skipListpackInt(buf []byte, pos int) int {
	switch {
	case uint(pos) >= uint(len(buf)):
	case buf[pos] < 0x80: // most are, and a branch lets the next load start sooner
		return pos + 2
	case listpackIntSizes[buf[pos]] != 0:
		return pos + int(listpackIntSizes[buf[pos]])
	}
	return len(buf) + 1
}

func (r *Reader) givePackedBatch(count int, fields []Text, detail Detail, visitor BatchVisitor) bool {
	if count == 0 {
		return false
	}
	s, strings := &r.scratch, max(len(fields), 1)
	s.batch = Batch{Lengths: s.lengths[:count*strings], Fields: fields, strings: strings, reader: r, detail: detail, starts: s.starts[:count]}
	visitor.Batch(&s.batch)
	return true
}

func (b *Batch) visitPacked(i int, visitor Visitor) {
	r := b.reader
	c, s := cursor{window: &r.content.window, format: Listpack}, &r.scratch
	end := c.pos
	if c.pos = int(b.starts[i]); b.Fields != nil {
		r.readStreamEntry(&c, b.detail, visitor)
	} else {
		r.readEntry(&c, &s.element.Name, &s.name, b.detail)
		visitor.Element(&s.element)
	}
	c.pos = end
}
