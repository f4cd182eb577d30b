package parser

import "io"

// Watch lets a second visitor see the value of the key that [Reader.NextKey]
// just returned, whoever reads it. Each visitor gets at least the detail that
// it asks for.
func (r *Reader) Watch(watcher Visitor) { r.watcher = watcher }

func (r *Reader) withWatcher(visitor Visitor) Visitor {
	watcher := r.watcher
	r.watcher = nil
	if visitor == nil {
		return watcher
	}
	return &tee{visitors: [2]Visitor{visitor, watcher}, isHash: r.entry.Type == TypeHash}
}

type tee struct {
	visitors [2]Visitor
	details  [2]Detail
	isHash   bool
	inTable  bool
	lengths  [2]int64
}

func (t *tee) String(size int64) io.Writer {
	first, second := t.visitors[0].String(size), t.visitors[1].String(size)
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return io.MultiWriter(first, second)
}

func (t *tee) Table(count int64) Detail {
	t.inTable, t.details = true, [2]Detail{t.visitors[0].Table(count), t.visitors[1].Table(count)}
	return max(t.details[0], t.details[1])
}

func (t *tee) Block(block *Block) Detail {
	t.details = [2]Detail{t.visitors[0].Block(block), t.visitors[1].Block(block)}
	return max(t.details[0], t.details[1])
}

func (t *tee) Element(element *Element) {
	for i, visitor := range t.visitors {
		if t.details[i] != NoElements {
			visitor.Element(element)
		} else if t.inTable {
			visitor.Lengths(element.appendLengths(t.lengths[:0], t.isHash))
		}
	}
}

func (t *tee) StreamEntry(id StreamID, fields int64) {
	for i, visitor := range t.visitors {
		if t.details[i] != NoElements {
			visitor.StreamEntry(id, fields)
		}
	}
}

func (t *tee) both(call func(Visitor)) {
	call(t.visitors[0])
	call(t.visitors[1])
}

func (t *tee) Lengths(lengths []int64)        { t.both(func(v Visitor) { v.Lengths(lengths) }) }
func (t *tee) Stream(stream *Stream)          { t.both(func(v Visitor) { v.Stream(stream) }) }
func (t *tee) Group(group *Group)             { t.both(func(v Visitor) { v.Group(group) }) }
func (t *tee) Pending(pending *Pending)       { t.both(func(v Visitor) { v.Pending(pending) }) }
func (t *tee) Consumer(consumer *Consumer)    { t.both(func(v Visitor) { v.Consumer(consumer) }) }
func (t *tee) Owns(id StreamID)               { t.both(func(v Visitor) { v.Owns(id) }) }
func (t *tee) Nacked(id StreamID)             { t.both(func(v Visitor) { v.Nacked(id) }) }
func (t *tee) Idempotency(secs, size uint64)  { t.both(func(v Visitor) { v.Idempotency(secs, size) }) }
func (t *tee) Producer(name []byte)           { t.both(func(v Visitor) { v.Producer(name) }) }
func (t *tee) Produced(m []byte, id StreamID) { t.both(func(v Visitor) { v.Produced(m, id) }) }

func (t *tee) Batch(batch *Batch) {
	for i, visitor := range t.visitors {
		switch batches, ok := visitor.(BatchVisitor); {
		case t.details[i] == NoElements:
			if t.inTable {
				visitor.Lengths(batch.Lengths)
			}
		case ok:
			batches.Batch(batch)
		default:
			for j := range batch.Len() {
				batch.Visit(j, visitor)
			}
		}
	}
}

// batchVisitor returns the visitor if batches are of use to it, or else nil.
func (r *Reader) batchVisitor() BatchVisitor {
	batches, _ := r.visitor.(BatchVisitor)
	if t, ok := batches.(*tee); ok && !t.inTable {
		_, first := t.visitors[0].(BatchVisitor)
		if _, second := t.visitors[1].(BatchVisitor); !first && !second {
			return nil
		}
	}
	return batches
}
