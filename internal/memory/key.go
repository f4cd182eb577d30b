package memory

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

const (
	dictEntrySize = 24
	deadlineSize  = 8
	embstrHeader  = 3 + 1 // an sdshdr8 and the terminator
	// From this length of name, an object always has room for a deadline.
	longName       = 128
	sharedIntegers = 10000 // a power of ten, so the length of a value tells which side it is on
)

// key is the cost of a key's name and object, without what the object points to.
func (m *Model) key(e *parser.Entry) cost {
	name, hasTTL := int64(len(e.Key)), e.HasExpiry
	switch m.keyLayout {
	case keyInObject:
		object := m.allocation(m.objectHead(name, hasTTL || name >= longName), m.roundsKeyObject)
		if m.hidesName {
			object.reported = objectSize
		}
		return object
	case keyInEntry:
		return m.block(2*pointerSize + 1 + m.sdsSize(name)).plus(exact(objectSize))
	}
	entry := m.block(dictEntrySize + m.cluster.keyLinks).reportedAs(dictEntrySize + m.cluster.reportedKeyLinks)
	if m.reportsArgumentAsName {
		entry.reported += m.resizableSDSSize(name) - m.sdsSize(name)
	}
	return entry.plus(m.sds(name)).plus(exact(objectSize))
}

// objectHead returns the bytes of a robj followed by its deadline, the size of
// the name's header, and the name.
func (m *Model) objectHead(name int64, hasTTL bool) int64 {
	size := objectSize + 1 + m.sdsSize(name)
	if hasTTL {
		size += deadlineSize
	}
	return size
}

func (m *Model) sizeString(e *parser.Entry, size *Size) {
	c, encoding := m.stringKey(e)
	*size = Size{Memory: c.reported, Allocated: c.real, Padding: c.padding, Encoding: encoding, Rough: e.Metadata > 0}
}

// stringKey is the cost of a whole key whose value is a string.
func (m *Model) stringKey(e *parser.Entry) (cost, summary.Encoding) {
	key := m.key(e)
	if e.IsInt {
		if uint64(e.Int) < m.sharedBelow(e) {
			key.real -= objectSize
		}
		return key, summary.EncodingInt
	}
	if e.Elements <= m.embedLimit {
		if m.embed == embedByValue {
			return key.minus(exact(objectSize)).plus(m.embstr(e.Elements)), summary.EncodingEmbstr
		}
		if size, fits := m.embeddedKey(int64(len(e.Key)), e.Elements, e.HasExpiry); fits {
			return m.allocation(size, m.roundsKeyObject), summary.EncodingEmbstr
		}
	}
	return key.plus(m.sds(e.Elements)), summary.EncodingRaw
}

// sharedBelow returns the bound under which an integer value is a shared object.
// Without a configuration, a dump that records each key's use goes to a server that shares none.
func (m *Model) sharedBelow(e *parser.Entry) uint64 {
	if m.sharesIntegers && (m.hasConfig || e.Idle == parser.Absent && e.Freq == parser.Absent) {
		return sharedIntegers
	}
	return 0
}

// embstr is the cost of a robj that holds its string and nothing else.
func (m *Model) embstr(length int64) cost {
	if m.roundsEmbstr {
		return m.block(objectSize + embstrHeader + length)
	}
	return m.block(objectSize + m.resizableSDSSize(length)).reportedAs(objectSize + 2 + length)
}

// embeddedKey returns the bytes of an object that holds both name and value, and
// whether the server would make one.
func (m *Model) embeddedKey(name, value int64, hasTTL bool) (size int64, fits bool) {
	size = m.objectHead(name, false) + embstrHeader + value
	deadline := int64(0)
	if hasTTL {
		deadline = deadlineSize
	}
	if m.embed == embedByLengths {
		return size + deadline, name+value <= m.embedLimit
	}
	needed := size
	switch m.embed {
	case embedByEstimate:
		needed -= m.sdsSize(name) - (1 + name + 1)
	case embedCompact:
		needed -= pointerSize
		size = m.objectHead(name, false) - pointerSize + max(pointerSize, embstrHeader+value)
	}
	// The deadline is set afterwards, in place if the size class leaves room for it.
	if needed <= m.embedLimit && size+deadline <= m.sizeClass(size) {
		return size + deadline, true
	}
	return size + deadline, needed+deadline <= m.embedLimit
}

// element is the cost of a member of a set, or of a field or value that stands alone.
func (m *Model) element(length int64) cost {
	if uint64(length) < shortLengths {
		return m.elements[length]
	}
	return m.elementCost(length)
}

func (m *Model) elementCost(length int64) cost {
	switch {
	case !m.boxesElements:
		return m.sds(length)
	case length <= m.embedLimit:
		return m.embstr(length)
	}
	return m.sds(length).plus(exact(objectSize))
}
