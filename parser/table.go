package parser

import (
	"errors"
	"math"
	"strconv"

	"github.com/rdblens/rdblens/internal/records"
)

// A table is a count and then its elements:
//
//	list, set          member
//	sorted set         member, score as 8 bytes or as short text
//	hash               field, value
//	Redis hash + TTL   deadline, field, value; all after the earliest deadline
//	Valkey hash + TTL  field, value, deadline
//	array              index, tag, value; all after an optional insert cursor
//	template hash      value; the template's id stands in for the count

type table struct {
	count      int64
	earliestMs int64
	fields     []Text // of its template
}

func (r *Reader) readTable() {
	e, t := &r.entry, r.readTableHead()
	if r.err != nil {
		return
	}
	e.Elements = t.count
	detail := r.visitor.Table(t.count)
	strings, gap := stringsAndGap(e.Layout)
	if strings > 0 && detail == NoElements {
		r.readLengths(t.count, strings, gap)
	} else if batches, ok := r.visitor.(batchVisitor); ok && strings > 0 {
		r.readBatches(t, detail, batches, strings, gap)
	} else {
		r.readTableElements(t, detail)
	}
}

// stringsAndGap describes the tables whose elements are just strings and then gap bytes.
func stringsAndGap(layout Layout) (strings, gap int) {
	switch layout {
	case LayoutSetTable, LayoutListTable:
		return 1, 0
	case LayoutHashTable:
		return 2, 0
	case LayoutZSetTable:
		return 1, 8
	}
	return 0, 0
}

func (r *Reader) readTableHead() (t table) {
	e := &r.entry
	switch e.Layout {
	case LayoutHashTTLTable:
		t.earliestMs = int64(r.file.u64())
	case LayoutTemplateTable:
		t.fields = r.template(r.readNumber())
		t.count = int64(len(t.fields))
		return t
	}
	t.count = r.readCount()
	if e.Layout == LayoutArray {
		switch flag := r.readNumber(); flag {
		case 0:
		case 1:
			e.HasCursor, e.Cursor = true, r.readNumber()
		default:
			r.corrupt("array cursor flag %d", flag)
		}
	}
	return t
}

// readLengths skips count elements, each a number of strings followed by gap
// bytes, and reports the strings' lengths in batches.
func (r *Reader) readLengths(count int64, strings, gap int) {
	for left := count * int64(strings); left > 0; {
		lengths := r.scratch.lengths[:min(left, int64(len(r.scratch.lengths)))]
		left -= int64(len(lengths))
		for done := 0; done < len(lengths) && r.err == nil; {
			if done += r.file.skipShortStrings(lengths[done:], gap); done < len(lengths) {
				lengths[done] = r.skipString()
				r.file.skip(int64(gap))
				done++
			}
		}
		if r.err != nil {
			return
		}
		r.entry.Largest = max(r.entry.Largest, largestElement(lengths, strings))
		r.visitor.Lengths(lengths)
	}
}

// skipShortStrings skips strings for as long as they have one-byte lengths and
// lie in the window, and returns how many.
func (w *window) skipShortStrings(lengths []int64, gap int) int {
	pos, done := w.pos, 0
	buf := w.buf[:max(0, len(w.buf)-shortString-gap)]
	for ; done < len(lengths) && uint(pos) < uint(len(buf)) && buf[pos] < shortString; done++ {
		size := int(buf[pos])
		lengths[done] = int64(size)
		pos = pos + 1 + gap + size
	}
	w.pos = pos
	return done
}

func largestElement(lengths []int64, strings int) (largest int64) {
	if strings == 1 {
		for _, length := range lengths {
			largest = max(largest, length)
		}
		return largest
	}
	for i := 1; i < len(lengths); i += 2 {
		largest = max(largest, lengths[i-1]+lengths[i])
	}
	return largest
}

func (r *Reader) readTableElements(t table, detail Detail) {
	e, s := &r.entry, &r.scratch
	quitter, _ := r.visitor.(records.Quitter)
	for i := range t.count {
		if quitter != nil && detail != NoElements && quitter.OnlyLengths() {
			if strings, gap := stringsAndGap(e.Layout); strings > 0 {
				r.readLengths(t.count-i, strings, gap)
				return
			}
			detail = NoElements
		}
		if r.readTableElement(&t, i, detail); r.err != nil {
			return
		}
		e.Largest = max(e.Largest, s.element.Name.Len+s.element.Value.Len)
		if detail != NoElements {
			r.visitor.Element(&s.element)
		} else {
			r.visitor.Lengths(s.element.appendLengths(s.lengths[:0], e.Type == TypeHash))
		}
	}
}

func (e *Element) appendLengths(lengths []int64, withValue bool) []int64 {
	if withValue {
		return append(lengths, e.Name.Len, e.Value.Len)
	}
	return append(lengths, e.Name.Len)
}

func (r *Reader) readTableElement(t *table, i int64, detail Detail) {
	s, layout := &r.scratch, r.entry.Layout
	element := &s.element
	*element = Element{}
	switch layout {
	case LayoutArray:
		r.readArrayElement(detail)
		return
	case LayoutHashTTLTableRC:
		element.ExpiresMs = int64(r.readNumber())
	case LayoutHashTTLTable:
		if delay := r.readNumber(); delay != 0 {
			element.ExpiresMs = t.earliestMs + int64(delay) - 1
		}
	}
	if layout == LayoutTemplateTable {
		element.Name = t.fields[i]
	} else {
		r.readString(&element.Name, &s.name, detail)
	}
	if r.entry.Type == TypeHash {
		r.readString(&element.Value, &s.value, detail)
	}
	switch layout {
	case LayoutZSetTable:
		element.Score = math.Float64frombits(r.file.u64())
	case LayoutZSetTextTable:
		element.Score = r.readTextScore()
	case LayoutValkeyHashTTLTable:
		element.ExpiresMs = max(int64(r.file.u64()), 0)
	case LayoutDragonflyHashTTL, LayoutDragonflySetTTL:
		const dragonflyEpoch = 1675209600
		var seconds Text
		if r.readString(&seconds, &s.extra, NoBytes); !seconds.IsInt {
			r.corrupt("an element's deadline is not a number")
		} else if seconds.Int >= 0 {
			element.ExpiresMs = 1000 * (dragonflyEpoch + seconds.Int)
		}
	}
}

func (r *Reader) readArrayElement(detail Detail) {
	s := &r.scratch
	element := &s.element
	element.Index = r.readNumber()
	tag := r.readNumber()
	element.Tag = uint8(tag)
	switch tag {
	case ArrayString, ArrayShortString:
		r.readString(&element.Name, &s.name, detail)
	case ArrayInt:
		element.Name.setInt(int64(r.file.u64()), &s.name, detail)
	case ArrayFloat:
		element.Score = math.Float64frombits(r.file.u64())
		s.name = strconv.AppendFloat(s.name[:0], element.Score, 'f', -1, 64)
		if element.Score == math.Trunc(element.Score) {
			s.name = append(s.name, ".0"...) // as it was written, or it would be stored as an integer
		}
		element.Name.setBytes(s.name)
	default:
		r.corrupt("array element tag %d", tag)
	}
}

func (r *Reader) readTextScore() float64 {
	size := r.file.u8()
	switch size {
	case 253:
		return math.NaN()
	case 254:
		return math.Inf(1)
	case 255:
		return math.Inf(-1)
	}
	r.scratch.extra = r.file.appendTo(r.scratch.extra[:0], int64(size))
	return r.parseScore(r.scratch.extra)
}

func (r *Reader) parseScore(text []byte) float64 {
	score, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		r.corrupt("a score is not a number")
	}
	return score
}
