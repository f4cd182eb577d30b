package parser

import (
	"errors"
	"io"

	"github.com/rdblens/rdblens/internal/records"
)

// join returns one visitor for all that are not nil, or nil if there is none.
func (r *Reader) join(visitors []Visitor) Visitor {
	if len(visitors) == 1 {
		return visitors[0]
	}
	branches := r.tee.branches[:0]
	for _, visitor := range visitors {
		if visitor != nil {
			branches = append(branches, branch{Visitor: visitor})
		}
	}
	switch r.tee.branches = branches; len(branches) {
	case 0:
		return nil
	case 1:
		return branches[0].Visitor
	}
	r.tee.isHash, r.tee.inTable = r.entry.Type == TypeHash, false
	return &r.tee
}

// A tee shows one value to several visitors. Each gets at least the detail that it asks for.
type tee struct {
	branches []branch
	writers  []io.Writer
	isHash   bool
	inTable  bool
	lengths  [2]int64
}

// A branch is a visitor, with the detail that it wants of the current table or block.
type branch struct {
	Visitor
	detail Detail
}

func (t *tee) String(size int64) io.Writer {
	t.writers = t.writers[:0]
	for _, b := range t.branches {
		if w := b.String(size); w != nil {
			t.writers = append(t.writers, w)
		}
	}
	if len(t.writers) == 0 {
		return nil
	}
	return t
}

// Write goes on for as long as any writer wants more.
func (t *tee) Write(piece []byte) (int, error) {
	left := t.writers[:0]
	for _, w := range t.writers {
		if _, err := w.Write(piece); err == nil {
			left = append(left, w)
		} else if !errors.Is(err, SkipRest) {
			return 0, err
		}
	}
	if t.writers = left; len(left) == 0 {
		return len(piece), SkipRest
	}
	return len(piece), nil
}

func (t *tee) Table(count int64) Detail {
	t.inTable = true
	return t.ask(func(v Visitor) Detail { return v.Table(count) })
}

func (t *tee) Block(block *Block) Detail {
	return t.ask(func(v Visitor) Detail { return v.Block(block) })
}

// ask records the detail that each visitor wants, and returns the greatest.
func (t *tee) ask(wanted func(Visitor) Detail) Detail {
	most := NoElements
	for i := range t.branches {
		b := &t.branches[i]
		b.detail = wanted(b.Visitor)
		most = max(most, b.detail)
	}
	return most
}

func (t *tee) Element(element *Element) {
	for i := range t.branches {
		if b := &t.branches[i]; b.detail != NoElements {
			b.Element(element)
		} else if t.inTable {
			b.Lengths(element.appendLengths(t.lengths[:0], t.isHash))
		}
	}
}

// OnlyLengths implements [records.Quitter].
func (t *tee) OnlyLengths() bool {
	all := true
	for i := range t.branches {
		b := &t.branches[i]
		if quitter, ok := b.Visitor.(records.Quitter); ok && b.detail != NoElements && quitter.OnlyLengths() {
			b.detail = NoElements
		}
		all = all && b.detail == NoElements
	}
	return all
}

func (t *tee) StreamEntry(id StreamID, fields int64) {
	for _, b := range t.branches {
		if b.detail != NoElements {
			b.StreamEntry(id, fields)
		}
	}
}

func (t *tee) each(call func(Visitor)) {
	for _, b := range t.branches {
		call(b.Visitor)
	}
}

func (t *tee) Lengths(lengths []int64)        { t.each(func(v Visitor) { v.Lengths(lengths) }) }
func (t *tee) Stream(stream *Stream)          { t.each(func(v Visitor) { v.Stream(stream) }) }
func (t *tee) Group(group *Group)             { t.each(func(v Visitor) { v.Group(group) }) }
func (t *tee) Pending(pending *Pending)       { t.each(func(v Visitor) { v.Pending(pending) }) }
func (t *tee) Consumer(consumer *Consumer)    { t.each(func(v Visitor) { v.Consumer(consumer) }) }
func (t *tee) Owns(id StreamID)               { t.each(func(v Visitor) { v.Owns(id) }) }
func (t *tee) Nacked(id StreamID)             { t.each(func(v Visitor) { v.Nacked(id) }) }
func (t *tee) Idempotency(secs, size uint64)  { t.each(func(v Visitor) { v.Idempotency(secs, size) }) }
func (t *tee) Producer(name []byte)           { t.each(func(v Visitor) { v.Producer(name) }) }
func (t *tee) Produced(m []byte, id StreamID) { t.each(func(v Visitor) { v.Produced(m, id) }) }

func (t *tee) Batch(batch elements) {
	for i := range t.branches {
		b := &t.branches[i]
		switch batches, ok := b.Visitor.(batchVisitor); {
		case b.detail == NoElements:
			if t.inTable {
				b.Lengths(batch.Lengths())
			}
		case ok:
			batches.Batch(batch)
		default:
			for j := range batch.Len() {
				batch.Visit(j, b.Visitor)
			}
		}
	}
	if t.inTable {
		t.OnlyLengths()
	}
}
