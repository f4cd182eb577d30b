package parser

import (
	"encoding/binary"
	"math"

	"github.com/rdblens/rdblens/internal/records"
)

type elements = records.Elements[Visitor, Text]

// A batchVisitor is a [Visitor] that takes many elements at a time.
type batchVisitor interface {
	Visitor
	Batch(elements)
}

// A batch implements [records.Elements].
type batch struct {
	lengths []int64
	fields  []Text
	strings int // lengths for each element or entry

	// In a table.
	gap        int    // bytes of score after an element's strings
	raw        []byte // as in the file
	at, offset int    // an element, and where it is in raw
	element    Element

	// In a stream node.
	reader *Reader
	detail Detail
	starts []int32 // of each entry, in the reader's content
}

func (b *batch) Len() int         { return len(b.lengths) / b.strings }
func (b *batch) Lengths() []int64 { return b.lengths }
func (b *batch) Fields() []Text   { return b.fields }

func (b *batch) Visit(i int, visitor Visitor) {
	if b.reader != nil {
		b.visitEntry(i, visitor)
	} else {
		visitor.Element(b.tableElement(i))
	}
}

func (b *batch) tableElement(i int) *Element {
	if i < b.at {
		b.at, b.offset = 0, 0
	}
	offset := b.offset + (i-b.at)*(b.strings+b.gap)
	for _, length := range b.lengths[b.at*b.strings : i*b.strings] {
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

func (b *batch) ScoreRange() (lowest, highest float64) {
	lowest, highest = math.Inf(1), math.Inf(-1)
	offset := 0
	for _, length := range b.lengths {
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
func (r *Reader) readBatches(t table, detail Detail, visitor batchVisitor, strings, gap int) {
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
		s.batch = batch{lengths: lengths[:done], strings: strings, gap: gap, raw: file.buf[start:file.pos]}
		visitor.Batch(&s.batch)
		left -= int64(done / strings)
	}
}
