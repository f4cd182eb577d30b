package memory

// Expected sizes are summed in whole 1/fraction bytes, which gives the same
// result on every platform.
const fraction = 256

func (c cost) whole() cost {
	return cost{(c.reported + fraction/2) / fraction, (c.real + fraction/2) / fraction}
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
		return exact(expectedNode(m.skiplistNodeSize + m.sdsSize(length)))
	}
	return exact(expectedNode(m.skiplistNodeSize)).plus(m.elementCost(length).times(fraction))
}

// expectedNode averages a zskiplistNode's size class over its levels. Each
// level after the first has one chance in four.
func expectedNode(bytes int64) int64 {
	const levelSize, levels = 16, 8 // taller nodes are too rare to matter
	sum := sizeClass(bytes + levelSize*(levels+1))
	for level := int64(levels); level > 0; level-- {
		sum += 3 * sizeClass(bytes+levelSize*level) << (2 * (levels - level))
	}
	const scale = 1 << (2 * levels) / fraction
	return (sum + scale/2) / scale
}
