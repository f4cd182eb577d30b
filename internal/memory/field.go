package memory

// inlinePair is the most that a block holding both a field and its value can take.
const inlinePair = 128

// pairs is the cost of fields without TTLs in a table, given each field's length and then its value's.
func (m *Model) pairs(lengths []int64) (sum cost) {
	for i := 1; i < len(lengths); i += 2 {
		field, value := lengths[i-1], lengths[i]
		if uint64(field) >= shortLengths {
			sum = sum.plus(m.pair(field, value, false))
		} else if size := uint64(m.fields[field].inline + value); size <= inlinePair {
			sum = sum.plus(m.inlinePairs[size])
		} else {
			sum = sum.plus(m.fields[field].apart).plus(m.element(value))
		}
	}
	return sum
}

func (m *Model) pair(field, value int64, expires bool) cost {
	f := m.fieldCost(field, expires)
	if size := f.inline + value; size <= inlinePair {
		return m.inlinePairs[size]
	}
	return f.apart.plus(m.element(value))
}

// A field is what a hash's field costs, whatever its value.
type field struct {
	inline int64 // bytes of a block that also holds an empty value
	apart  cost  // if the value has a block of its own
}

func (m *Model) fieldCost(length int64, expires bool) field {
	f := field{inline: inlinePair + 1}
	size, ttl := m.sdsSize(length), int64(0)
	if expires {
		size, ttl = m.resizableSDSSize(length), m.fieldTTLSize
	}
	switch m.hashEntry {
	case fieldApart:
		f.apart = m.elementCost(length)
	case fieldWithFlags:
		f.apart = m.block(ttl + mstrSize(length))
	case fieldWithValue:
		f.inline = ttl + size + embstrHeader
		f.apart = m.allocation(ttl+pointerSize+m.resizableSDSSize(length), m.roundsHashEntries)
	}
	return f
}

// mstrSize is like sdsSize for Redis 7.4's immutable strings, whose header has no capacity.
func mstrSize(length int64) int64 {
	switch {
	case length < tinyString:
		return 1 + length + 1
	case length < 1<<16:
		return 3 + length + 1
	}
	return 9 + length + 1
}
