package savings

import (
	"bytes"
	"math"
	"strings"

	"github.com/rdblens/rdblens/keyname"
)

// A cluster scatters the keys that a step brings together, and each dump has counted only its own.

// markCopiesAcrossShards finds the keys whose value a sampled key of their family has in a later shard.
func markCopiesAcrossShards(f *family) {
	last := map[token]*key{}
	keys := where(f.keys, func(k *key) bool { return k.later[sameValue].tokenCount != nil && k.shard.config().Cluster })
	for _, k := range keys {
		if id := k.later[sameValue].token; last[id] == nil || last[id].shard.position < k.shard.position {
			last[id] = k
		}
	}
	for _, k := range keys {
		other := last[k.later[sameValue].token]
		k.copiedInLaterShard = other.shard != k.shard && !bytes.Equal(other.Name, k.Name) // a namesake is the same shard, given twice
	}
}

// idsPerLocalID returns how many ids near a key's the whole cluster holds, for each one that its shard does.
func (k *key) idsPerLocalID() float64 {
	id, _ := numericID(k.Name)
	slot, _ := keyname.Slot(k.Name)
	neighbour := bytes.Clone(k.Name)
	neighbour[id.end-1] ^= 1
	if next, _ := keyname.Slot(neighbour); next == slot || k.shard.ownSlots == 0 { // a hash tag keeps them together
		return 1
	}
	return keyname.Slots / float64(k.shard.ownSlots)
}

// nameIndexBytes estimates a key's share of the index of names, which only a cluster up to Redis 6.2 has.
// It holds the fixed start of a family's names once for each slot.
func (p *pricer) nameIndexBytes(k *key, cut int) float64 {
	if k.shard.nameIndex == 0 {
		return 0
	}
	size := p.nameNodeBytes + float64(k.nameLen-cut)
	if start, _, ok := strings.Cut(k.family.pattern, "*"); ok && k.family.stats != nil {
		if cut > 0 {
			start = initials(start)
		}
		perSlot := float64(k.family.stats.Keys) / float64(len(p.Slots))
		size -= float64(len(start)) * (1 + math.Expm1(-perSlot)/perSlot)
	}
	return size
}

// fitNameNodes makes those shares add up to the index's size in the restore total.
func (p *pricer) fitNameNodes() {
	var rest, keys float64
	for _, s := range p.shards {
		rest += float64(s.nameIndex)
	}
	for _, k := range p.keys {
		if k.shard.nameIndex > 0 {
			rest, keys = rest-k.count*p.nameIndexBytes(k, 0), keys+k.count
		}
	}
	p.nameNodeBytes = rest / max(keys, 1)
}
