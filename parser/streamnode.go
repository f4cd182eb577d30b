package parser

import "fmt"

// The listpack of a stream node holds
//
//	live count, deleted count, k, k field names, 0
//
// and then for each entry
//
//	flags, ms and seq less the node's ID, k values or a count and that many pairs, number of items

const (
	entryDeleted    = 1
	entrySameFields = 2
	maxNodeFields   = 1 << 20
)

func (r *Reader) readStreamNode() {
	idHead := r.readStringHead()
	if idHead.size != 16 {
		r.corrupt("a stream node has an ID of %d bytes", idHead.size)
		return
	}
	id := rawID(r.openContent(idHead))
	block, head := &r.scratch.block, r.readStringHead()
	if r.err != nil {
		return
	}
	block.describe(Listpack, head)
	block.ID = id
	detail := r.visitor.Block(block)
	if detail == NoElements {
		r.file.skip(head.stored)
		return
	}
	c, _ := r.openBlock(head, Listpack)
	r.readNodeFields(&c, detail)
	for batches, _ := r.visitor.(batchVisitor); !r.atEnd(&c); {
		if batches == nil || !r.readStreamBatch(&c, detail, batches) {
			r.readStreamEntry(&c, detail, r.visitor)
		}
	}
	r.closeContent()
}

func (r *Reader) readNodeFields(c *cursor, detail Detail) {
	s := &r.scratch
	r.readIntEntry(c)
	r.readIntEntry(c)
	s.fields, s.fieldBytes = s.fields[:0], s.fieldBytes[:0]
	count := r.readIntEntry(c)
	if count > maxNodeFields {
		r.fail(fmt.Errorf("%w: a stream entry of %d fields, where at most %d are read", ErrLimit, count, maxNodeFields))
	}
	for ; count > 0 && r.err == nil; count-- {
		var field Text
		if r.readEntry(c, &field, &s.name, detail); len(field.Bytes) > 0 {
			s.fieldBytes = append(s.fieldBytes, field.Bytes...)
			field.Bytes = s.fieldBytes[len(s.fieldBytes)-len(field.Bytes):]
		}
		s.fields = append(s.fields, field)
	}
	r.readIntEntry(c)
}

func (r *Reader) readStreamEntry(c *cursor, detail Detail, visitor Visitor) {
	s, base := &r.scratch, r.scratch.block.ID
	flags := r.readIntEntry(c)
	id := StreamID{base.Ms + uint64(r.readIntEntry(c)), base.Seq + uint64(r.readIntEntry(c))}
	live, sameFields, fields := flags&entryDeleted == 0, flags&entrySameFields != 0, int64(len(s.fields))
	if !sameFields {
		if fields = r.readIntEntry(c); fields < 0 || fields > r.content.unread() {
			r.corrupt("a stream entry cannot have %d fields", fields)
		}
	}
	if r.err == nil && live {
		visitor.StreamEntry(id, fields)
	}
	s.element = Element{}
	for i := int64(0); i < fields && r.err == nil; i++ {
		if sameFields {
			s.element.Name = s.fields[i]
		} else {
			r.readEntry(c, &s.element.Name, &s.name, detail)
		}
		if r.readEntry(c, &s.element.Value, &s.value, detail); r.err == nil && live {
			visitor.Element(&s.element)
		}
	}
	r.readIntEntry(c)
}
