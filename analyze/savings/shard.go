package savings

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
)

// A shard is what is known exactly of one dump.
type shard struct {
	*models
	tokens    tokenCounts
	databases map[int32]*database
	strata    [strata]int64 // the memory of the keys in each
	loadsOn   []bool        // each of the upgrades
	savedAt   summary.Time
	position  int // among the sources of the plan, from 1
}

// Strata divide keys by idle time, and then by encoding and size; or, for tables
// that higher limits would pack, by how high those would have to be.
const (
	sizeClasses, limitClasses = 24, 8

	sizeStrata  = memory.EncodingCount * sizeClasses
	limitStrata = len(redisconf.Limits{}) * limitClasses * limitClasses
	strata      = (sizeStrata + limitStrata) * (len(coldAges) + 1)
)

func stratumOf(k *summary.Key) int {
	first := (arith.OneIf(k.Idle >= coldAges[0]) + arith.OneIf(k.Idle >= coldAges[1])) * (sizeStrata + limitStrata)
	if k.Extra == nil || k.Extra.Packing.AllocatedSaving <= 0 {
		return first + int(k.Encoding)*sizeClasses + min(bits.Len64(uint64(k.Memory)), sizeClasses-1)
	}
	needs := &k.Extra.Packing
	class := func(n int64) int { return min(bits.Len64(uint64(max(n-1, 0))/64), limitClasses-1) } // up to 64, 128 and so on
	return first + sizeStrata + (int(needs.Limit)*limitClasses+class(needs.Entries))*limitClasses + class(needs.Longest)
}

// entries counts what a key table and its table of deadlines hold.
type entries struct{ keys, withTTL int64 }

// A database counts the keys that a load keeps.
type database struct {
	entries
	slots   []entries   // of a cluster node, while the dump is read
	bySlots []slotGroup // after that
}

// A slotGroup is the slots that hold the same numbers of keys.
type slotGroup struct {
	entries
	slots int64
}

func (s *shard) database(number int32) *database {
	const mostDatabases, mostWithSlots = 1024, 16
	if s.databases[number] == nil && len(s.databases) >= mostDatabases {
		number = memory.OtherDatabases
	}
	if s.databases[number] == nil {
		s.databases[number] = new(database)
		if s.config().Cluster && len(s.databases) <= mostWithSlots {
			s.databases[number].slots = make([]entries, keyname.Slots)
		}
	}
	return s.databases[number]
}

func (d *database) groupSlots() {
	slots := map[entries]int64{}
	for _, e := range d.slots {
		slots[e]++
	}
	delete(slots, entries{})
	for _, e := range slices.SortedFunc(maps.Keys(slots), func(a, b entries) int {
		return cmp.Or(cmp.Compare(a.keys, b.keys), cmp.Compare(a.withTTL, b.withTTL))
	}) {
		d.bySlots = append(d.bySlots, slotGroup{e, slots[e]})
	}
	d.slots = nil
}

// tables returns the bytes of the database's key tables, once it has more keys or fewer.
func (d *database) tables(model *memory.Model, moreKeys, moreWithTTL float64) (bytes float64) {
	keys, withTTL := max(float64(d.keys)+moreKeys, 0), max(float64(d.withTTL)+moreWithTTL, 0)
	if !model.TablesBySlot() || d.bySlots == nil {
		return float64(model.KeyTables(round(keys), round(withTTL)))
	}
	// Every slot changes alike, but by whole keys, so its figure is the mean over a range of roundings.
	roundings := [...]float64{0.125, 0.375, 0.625, 0.875}
	for _, g := range d.bySlots {
		for _, up := range roundings {
			slotKeys := int64(float64(g.keys)*keys/float64(d.keys) + up)
			slotWithTTL := min(int64(float64(g.withTTL)*withTTL/float64(max(d.withTTL, 1))+up), slotKeys)
			if slotKeys > 0 {
				bytes += float64(g.slots*model.KeyTables(slotKeys, slotWithTTL)) / float64(len(roundings))
			}
		}
	}
	return bytes
}

func round(x float64) int64 { return int64(math.Round(x)) }
