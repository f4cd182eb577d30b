package parser

import "math"

// A module's value is its 64-bit id and then items, each after a tag, up to tag 0.

// An ItemTag says what an item of a module's data is.
type ItemTag uint8

// The tags of items.
const (
	ItemEnd ItemTag = iota
	ItemSigned
	ItemUnsigned
	ItemFloat
	ItemDouble
	ItemString
)

// A ModuleVisitor is a [Visitor] that also sees inside the values of modules.
type ModuleVisitor interface {
	Visitor
	// Module reads as much of a value as it likes. The rest is skipped.
	Module(*ModuleData)
}

// ModuleData gives the items that a module saved, in order. Asking for one of
// another tag than comes next is no damage: it rejects the data, after which
// every read gives zero.
type ModuleData struct {
	Type    string // as TYPE reports it
	Version int    // of the module's encoding
	ID      uint64 // both of those, as the file has them

	r        *Reader
	next     ItemTag
	hasNext  bool // its tag has been read
	rejected bool

	text     stringHead
	inString bool
	content  *window // of that string, once a piece has been asked for
	left     int64
}

func (r *Reader) readModuleValue() {
	e := &r.entry
	e.Elements = Absent
	switch e.Layout {
	case LayoutDragonflyJSON:
		e.Module = "ReJSON-RL"
		r.skipString()
	case LayoutKeyDBCron:
		e.Module = "cron"
		r.skipString()               // script
		r.file.skip(16)              // start, interval
		r.skipStrings(r.readCount()) // keys
		r.skipStrings(r.readCount()) // arguments
	default:
		data := r.openModule()
		e.Module = data.Type
		if visitor, ok := r.visitor.(ModuleVisitor); ok && r.err == nil {
			visitor.Module(data)
		}
		data.skipRest()
	}
}

// readModuleRecord returns the type of the data that it reads.
func (r *Reader) readModuleRecord() string {
	data := r.openModule()
	if data.Unsigned(); data.OK() && r.options.OnModuleData != nil { // that item says whether it comes before or after the keys
		r.options.OnModuleData(data)
	}
	data.skipRest()
	return data.Type
}

func (r *Reader) openModule() *ModuleData {
	id := r.readNumber()
	r.module = ModuleData{Type: r.noteModule(id), Version: moduleVersion(id), ID: id, r: r}
	return &r.module
}

func moduleVersion(id uint64) int { return int(id & 1023) }

func (r *Reader) skipModuleItems() {
	data := ModuleData{r: r}
	data.skipRest()
}

// OK reports whether all has been read as asked.
func (m *ModuleData) OK() bool { return !m.rejected && m.r.err == nil }

// Reject gives up on data that makes no sense.
func (m *ModuleData) Reject() { m.rejected = true }

// Next returns the tag of the next item, without moving past it.
func (m *ModuleData) Next() ItemTag {
	if !m.hasNext {
		m.readTag()
	}
	return m.next
}

func (m *ModuleData) readTag() {
	r := m.r
	if m.content != nil {
		r.closeContent()
	} else if m.inString {
		r.file.skip(m.text.stored)
	}
	tag := r.readNumber()
	if tag > uint64(ItemString) {
		r.corrupt("module item tag %d", tag)
	}
	m.next, m.hasNext, m.inString, m.content, m.left = ItemTag(tag), true, false, nil, 0
	if r.err != nil {
		m.next = ItemEnd
	}
}

func (m *ModuleData) expect(tag ItemTag) bool {
	if m.rejected = m.rejected || m.Next() != tag; !m.rejected {
		m.hasNext = false
	}
	return !m.rejected
}

// Unsigned reads an integer. Servers save the signed ones under the same tag.
func (m *ModuleData) Unsigned() uint64 {
	if file := &m.r.file; !m.hasNext && !m.inString && !m.rejected && file.pos+2 <= len(file.buf) && ItemTag(file.buf[file.pos]) == ItemUnsigned {
		file.pos += 2
		return m.r.finishNumber(file.buf[file.pos-1])
	}
	if !m.expect(ItemUnsigned) {
		return 0
	}
	return m.r.readNumber()
}

// Float reads a float of 32 bits.
func (m *ModuleData) Float() float32 {
	if !m.expect(ItemFloat) {
		return 0
	}
	return math.Float32frombits(m.r.file.u32())
}

// Double reads a float of 64 bits.
func (m *ModuleData) Double() float64 {
	if !m.expect(ItemDouble) {
		return 0
	}
	return math.Float64frombits(m.r.file.u64())
}

// OpenString starts a string, whose bytes [ModuleData.Piece] gives until the next item is asked for.
func (m *ModuleData) OpenString() (size int64, compressed bool) {
	if m.left = 0; !m.expect(ItemString) {
		return 0, false
	}
	m.text, m.inString = m.r.readStringHead(), true
	m.left = m.text.size
	return m.text.size, m.text.form == lzfString
}

// Piece returns the next bytes of the open string, or none at its end. They are valid until the next call.
func (m *ModuleData) Piece() []byte {
	if m.left == 0 || m.r.err != nil {
		return nil
	}
	if m.content == nil {
		m.content = m.r.openContent(m.text)
	}
	piece := m.content.piece(m.left)
	m.left -= int64(len(piece))
	return piece
}

// Skip moves past items of any tag.
func (m *ModuleData) Skip(items int64) {
	if !m.rejected && m.skip(items) > 0 {
		m.rejected = true
	}
}

func (m *ModuleData) skipRest() { m.skip(math.MaxInt64) }

// skip returns how many of the items were not there.
func (m *ModuleData) skip(items int64) (missing int64) {
	for r := m.r; items > 0; items-- {
		if !m.hasNext && !m.inString {
			if items -= r.file.skipUnsigned(items); items == 0 {
				break
			}
		}
		switch m.Next() {
		case ItemEnd:
			return items
		case ItemSigned, ItemUnsigned:
			r.readNumber()
		case ItemFloat:
			r.file.skip(4)
		case ItemDouble:
			r.file.skip(8)
		case ItemString:
			r.skipString()
		}
		m.hasNext = false
	}
	return 0
}

// skipUnsigned moves past the unsigned items that lie whole in the window, and
// counts them. They are most of a vector set.
func (w *window) skipUnsigned(most int64) (count int64) {
	const longest = 10
	buf, pos := w.buf, w.pos
	for ; count < most && pos+longest <= len(buf) && ItemTag(buf[pos]) == ItemUnsigned; count++ {
		switch first := buf[pos+1]; {
		case first == 0x80:
			pos += 6
		case first < 0x80:
			pos += 2 + int(first>>6)
		case first == 0x81:
			pos += longest
		default:
			w.pos = pos
			return count
		}
	}
	w.pos = pos
	return count
}
