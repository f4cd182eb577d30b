package memory

import (
	"bytes"
	"slices"
)

// A nameIndex estimates the radix tree in which a cluster node up to Redis 6.2 keeps each name
// again, after its slot. What a name costs there depends on how much of it the others of its
// slot share. So it builds the branches of a few slots: those of the first keys, which come in random order.
type nameIndex struct {
	slots [clusterSlots]*sampledSlot
	draws []*sampledSlot // the slot of each of the first keys, so one may be here more than once
}

type sampledSlot struct{ names [][]byte }

const (
	slotDraws, namesPerSlot, longestSampledName = 128, 256, 200
	// What a key's nodes typically take beside its name, and the least that they can take with it.
	typicalNodeBytes, leastNodeBytes = 32, 16
)

// IndexesNames reports whether the server keeps such a tree.
func (m *Model) IndexesNames() bool { return m.cluster.nameIndex }

// WantsNames reports whether AddName must see each key that is given to Add, in the dump's order.
func (k *Keyspace) WantsNames() bool { return k.names != nil }

// AddName samples a name for the index.
func (k *Keyspace) AddName(slot uint16, name []byte) {
	x := k.names
	sampled := &x.slots[slot%clusterSlots]
	if len(x.draws) < slotDraws {
		if *sampled == nil {
			*sampled = new(sampledSlot)
		}
		x.draws = append(x.draws, *sampled)
	}
	if s := *sampled; s != nil && len(s.names) < namesPerSlot {
		s.names = append(s.names, bytes.Clone(name[:min(len(name), longestSampledName)]))
	}
}

func (x *nameIndex) size(r *release, keys, nameBytes int64) int64 {
	if len(x.draws) == 0 {
		return keys*typicalNodeBytes + nameBytes
	}
	var perKey float64 // beside its name, and so negative if names share much
	for _, slot := range x.draws {
		tree, length := radixTree{release: r, isSet: true}, int64(0)
		slices.SortFunc(slot.names, bytes.Compare)
		for _, name := range slot.names {
			tree.addName(name)
			length += int64(len(name))
		}
		tree.close()
		const linkToSlot = 1 + pointerSize
		perKey += float64(tree.blocks.real+linkToSlot-length) / float64(len(slot.names)*len(x.draws))
	}
	return max(int64(perKey*float64(keys))+nameBytes, keys*leastNodeBytes)
}
