package memory

// Expected sizes are summed in whole 1/fraction bytes, which gives the same
// result on every platform.
const fraction = 256

func (c cost) divide(n int64) cost {
	return cost{(c.reported + n/2) / n, (c.real + n/2) / n, (c.padding + n/2) / n}
}

// member is the expected cost of a sorted set's member and its node, in 1/fraction bytes.
func (m *Model) member(length int64) cost {
	if uint64(length) < shortLengths {
		return m.members[length]
	}
	return m.memberCost(length)
}

func (m *Model) memberCost(length int64) cost {
	if m.embedsMembers {
		return m.expectedNode(m.skiplistNodeSize + m.sdsSize(length))
	}
	return m.expectedNode(m.skiplistNodeSize).plus(m.elementCost(length).times(fraction))
}

// expectedNode averages a zskiplistNode's size class over its levels. Each
// level after the first has one chance in four.
func (m *Model) expectedNode(bytes int64) cost {
	const levelSize, levels = 16, 8 // taller nodes are too rare to matter
	sum := m.block(bytes + levelSize*(levels+1))
	for level := int64(levels); level > 0; level-- {
		sum.add(m.block(bytes + levelSize*level).times(3 << (2 * (levels - level))))
	}
	return sum.divide(1 << (2 * levels) / fraction)
}
