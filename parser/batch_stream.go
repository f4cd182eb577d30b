package parser

// Batches of a stream node hold what lies wholly in the window and is plainly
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

// readStreamBatch reads as a batch the next live entries that have their node's fields, and reports whether it could.
func (r *Reader) readStreamBatch(c *cursor, detail Detail, visitor batchVisitor) bool {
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
	if count > 0 {
		s.batch = batch{lengths: s.lengths[:count*fields], fields: s.fields, strings: fields, reader: r, detail: detail, starts: s.starts[:count]}
		visitor.Batch(&s.batch)
	}
	return count > 0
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

func (b *batch) visitEntry(i int, visitor Visitor) {
	c := cursor{window: &b.reader.content.window, format: Listpack}
	end := c.pos
	c.pos = int(b.starts[i])
	b.reader.readStreamEntry(&c, b.detail, visitor)
	c.pos = end
}
