package savings

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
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
	nameIndex int64 // its bytes, in a cluster up to Redis 6.2
	ownSlots  int   // of a cluster node, or that a filter leaves
	position  int   // among the sources of the plan, from 1
}

// Strata divide keys by idle time, and then by encoding and size; or, for tables
// that higher limits would pack, by how high those would have to be.
const (
	sizeClasses, limitClasses = 24, 8

	sizeStrata  = summary.EncodingCount * sizeClasses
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
	slots []entries // of a cluster node, while the dump is read
	// After that, how many slots have each number of keys, and of keys with a TTL.
	slotsByKeys, slotsByTTLs map[int64]int64
}

func (s *shard) database(number int32) *database {
	const mostDatabases, mostWithSlots = 1024, 16
	if s.databases[number] == nil && len(s.databases) >= mostDatabases {
		number = summary.OtherDatabases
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
	if d.slots != nil {
		d.slotsByKeys, d.slotsByTTLs = map[int64]int64{}, map[int64]int64{}
	}
	for _, e := range d.slots {
		d.slotsByKeys[e.keys]++
		d.slotsByTTLs[e.withTTL]++
	}
	d.slots = nil
}

// tables returns the bytes of the database's key tables, once it has more keys or fewer.
func (d *database) tables(model *memory.Model, moreKeys, moreWithTTL float64) float64 {
	keys, withTTL := max(float64(d.keys)+moreKeys, 0), max(float64(d.withTTL)+moreWithTTL, 0)
	if !model.TablesBySlot() || d.slotsByKeys == nil {
		return float64(model.KeyTables(arith.Round(keys), arith.Round(withTTL)))
	}
	return slotTableBytes(d.slotsByKeys, keys/float64(max(d.keys, 1)), func(n int64) int64 { return model.KeyTables(n, 0) }) +
		slotTableBytes(d.slotsByTTLs, withTTL/float64(max(d.withTTL, 1)), func(n int64) int64 { return model.KeyTables(n, n) - model.KeyTables(n, 0) })
}

// slotTableBytes returns the bytes of a table for each slot, once the entries are scaled. Which
// keys come or go has nothing to do with their slots, so the change in each is binomial.
func slotTableBytes(slots map[int64]int64, scale float64, table func(entries int64) int64) (bytes float64) {
	whole, chance := math.Modf(scale)
	known := map[int64]int64{0: 0}
	logFactorial := func(n float64) float64 { log, _ := math.Lgamma(n + 1); return log }
	for _, entries := range slices.Sorted(maps.Keys(slots)) {
		n := float64(entries)
		deviation := math.Sqrt(n * chance * (1 - chance))
		var sum, all float64
		for more := max(math.Floor(n*chance-4*deviation), 0); more <= min(math.Ceil(n*chance+4*deviation), n); more += math.Ceil(deviation/3 + 0.01) {
			odds := 1.0
			if deviation > 0 {
				odds = math.Exp(logFactorial(n) - logFactorial(more) - logFactorial(n-more) + more*math.Log(chance) + (n-more)*math.Log1p(-chance))
			}
			after := int64(whole*n + more)
			if _, ok := known[after]; !ok {
				known[after] = table(after)
			}
			sum, all = sum+odds*float64(known[after]), all+odds
		}
		bytes += float64(slots[entries]) * sum / all
	}
	return bytes
}
