package parser

import (
	"encoding/binary"
	"math"
)

// A BatchVisitor is a [Visitor] that takes runs of short elements, or of a
// stream's entries, a [Batch] at a time, in place of calls to Element and
// StreamEntry. That is many times quicker for one that needs every length but
// the bytes of only a few.
type BatchVisitor interface {
	Visitor
	Batch(*Batch)
}

// BatchedLength is above every length in a [Batch].
const BatchedLength = 1 << 12

// A Batch is a run of elements with no deadline, or of live stream entries with
// the same fields, that are decoded only on request.
type Batch struct {
	// Lengths are those of each member, of each field and value in turn, or of each value of each entry.
	Lengths []int64
	// Fields are those of each stream entry.
	Fields []Text

	strings int // lengths for each element or entry

	// In a table.
	gap        int    // bytes of score after an element's strings
	raw        []byte // as in the file
	at, offset int    // an element, and where it is in raw
	element    Element

	// In a packed block.
	reader *Reader
	detail Detail
	starts []int32 // of each element or entry, in the reader's content
}

// Len returns the number of elements or entries.
func (b *Batch) Len() int { return len(b.Lengths) / b.strings }

// Visit makes the calls that the Batch stands in for, for one element or entry.
// It is quickest in ascending order.
func (b *Batch) Visit(i int, visitor Visitor) {
	if b.reader != nil {
		b.visitPacked(i, visitor)
	} else {
		visitor.Element(b.tableElement(i))
	}
}

func (b *Batch) tableElement(i int) *Element {
	if i < b.at {
		b.at, b.offset = 0, 0
	}
	offset := b.offset + (i-b.at)*(b.strings+b.gap)
	for _, length := range b.Lengths[b.at*b.strings : i*b.strings] {
		offset += int(length)
	}
	b.at, b.offset = i, offset

	b.element = Element{}
	raw := b.raw[offset:]
	for _, text := range []*Text{&b.element.Name, &b.element.Value}[:b.strings] {
		end := 1 + int(raw[0])
		text.setBytes(raw[1:end:end])
		raw = raw[end:]
	}
	if b.gap > 0 {
		b.element.Score = math.Float64frombits(binary.LittleEndian.Uint64(raw))
	}
	return &b.element
}

// ScoreRange returns the lowest and highest score in a batch of a sorted set.
func (b *Batch) ScoreRange() (lowest, highest float64) {
	lowest, highest = math.Inf(1), math.Inf(-1)
	offset := 0
	for _, length := range b.Lengths {
		offset += 1 + int(length) + b.gap
		score := math.Float64frombits(binary.LittleEndian.Uint64(b.raw[offset-b.gap:]))
		if score < lowest {
			lowest = score
		}
		if score > highest {
			highest = score
		}
	}
	return lowest, highest
}

// readBatches reads a table whose elements are a number of strings and then gap bytes.
func (r *Reader) readBatches(t table, detail Detail, visitor BatchVisitor, strings, gap int) {
	e, s, file := &r.entry, &r.scratch, &r.file
	for left := t.count; left > 0; {
		start := file.pos
		lengths := s.lengths[:min(left*int64(strings), int64(len(s.lengths)))]
		done := file.skipShortStrings(lengths, gap)
		if done%strings != 0 { // a short field whose value is not
			done--
			file.pos -= 1 + int(lengths[done])
		}
		if done == 0 {
			if r.readTableElement(&t, t.count-left, detail); r.err != nil {
				return
			}
			e.Largest = max(e.Largest, s.element.Name.Len+s.element.Value.Len)
			visitor.Element(&s.element)
			left--
			continue
		}
		e.Largest = max(e.Largest, largestElement(lengths[:done], strings))
		s.batch = Batch{Lengths: lengths[:done], strings: strings, gap: gap, raw: file.buf[start:file.pos]}
		visitor.Batch(&s.batch)
		left -= int64(done / strings)
	}
}
