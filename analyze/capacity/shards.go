package capacity

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/keyname"
)

// MaxShards is the most shards to split over: about the largest cluster that Redis is designed for.
const MaxShards = 1000

// Sharding shows how a snapshot would spread over the primaries of a cluster.
type Sharding struct {
	// Even is the split that `redis-cli --cluster create` makes.
	Even []Shard `json:"-"`
	// Balanced is a split into ranges whose fullest shard is as small as it can be.
	Balanced []Shard `json:"balanced_shards"`
	// EvenShare is the memory of each shard if all were equal.
	EvenShare       int64 `json:"even_share"`
	FullestEven     int64 `json:"fullest_shard"`
	FullestBalanced int64 `json:"fullest_balanced_shard"`
	// HeavySlots hold over half of an even share each, largest first.
	HeavySlots []HeavySlot `json:"heavy_slots"`
	// KeysOutsideDB0 are counted above, though most clusters have only database 0.
	KeysOutsideDB0 int64 `json:"keys_outside_db0,omitempty"`
}

// A Shard tallies the keys of a range of slots.
type Shard struct {
	FirstSlot int `json:"first_slot"`
	LastSlot  int `json:"last_slot"`
	summary.Tally
}

// A HeavySlot is a slot, which no split can divide, with what fills it.
type HeavySlot struct {
	summary.SlotRow
	// OverShare means that its shard is over an even share under any split.
	OverShare bool `json:"over_share"`
	// The hash tags and single keys that hold a tenth of it or more.
	Tags    []summary.NamedRow `json:"tags"`
	BigKeys []summary.Key      `json:"big_keys"`
}

func newSharding(s *analyze.Summary, shards, top int) *Sharding {
	sharding := &Sharding{Even: tally(s.Slots, evenSplit(shards)), EvenShare: s.Totals.Memory / int64(shards), HeavySlots: []HeavySlot{}}
	sharding.Balanced = tally(s.Slots, balancedSplit(s.Slots, shards))
	sharding.FullestEven, sharding.FullestBalanced = fullestOf(sharding.Even).Memory, fullestOf(sharding.Balanced).Memory
	if s.Totals.Keys == 0 {
		sharding.Balanced = sharding.Even
	}
	for _, row := range s.Slots.Largest(top) {
		if shards > 1 && row.Memory > sharding.EvenShare/2 {
			sharding.HeavySlots = append(sharding.HeavySlots, newHeavySlot(s, row, sharding.EvenShare))
		}
	}
	for _, db := range s.Databases {
		if db.DB != 0 {
			sharding.KeysOutsideDB0 += db.Keys
		}
	}
	return sharding
}

func fullestOf(shards []Shard) Shard {
	return slices.MaxFunc(shards, func(a, b Shard) int { return cmp.Compare(a.Memory, b.Memory) })
}

func newHeavySlot(s *analyze.Summary, row summary.SlotRow, evenShare int64) HeavySlot {
	heavy, tenth := HeavySlot{SlotRow: row, OverShare: row.Memory > evenShare, Tags: []summary.NamedRow{}, BigKeys: []summary.Key{}}, row.Memory/10
	for _, tag := range s.Tags.Rows {
		if aggregate.SlotOfTag(tag.Name) == row.Slot && tag.Memory >= tenth && tag.Keys > 1 {
			heavy.Tags = append(heavy.Tags, tag)
		}
	}
	for _, keys := range s.Top {
		for _, k := range keys {
			if k.Memory >= tenth && !s.Redacted && k.Slot() == row.Slot {
				heavy.BigKeys = append(heavy.BigKeys, k)
			}
		}
	}
	heavy.BigKeys = aggregate.Ranking(aggregate.ByMemory).Best(len(heavy.BigKeys), heavy.BigKeys)
	return heavy
}

// evenSplit returns the slot after each shard's last. Like redis-cli it adds in
// single precision, which moves some bounds by a slot.
func evenSplit(shards int) (ends []int) {
	step, cursor := float32(keyname.Slots)/float32(shards), float32(0)
	for range shards - 1 {
		cursor += step
		ends = append(ends, int(math.Round(float64(cursor-1)))+1)
	}
	return append(ends, keyname.Slots)
}

func tally(s aggregate.Slots, ends []int) (shards []Shard) {
	first := 0
	for _, end := range ends {
		shard := Shard{FirstSlot: first, LastSlot: end - 1}
		for _, row := range s.Between(first, end-1) {
			shard.Add(row.Tally)
		}
		shards, first = append(shards, shard), end
	}
	return shards
}

// balancedSplit finds the least memory that the fullest shard can have. Within
// that bound, it gives each shard in turn an equal part of what is left.
func balancedSplit(s aggregate.Slots, shards int) (ends []int) {
	before := make([]int64, keyname.Slots+1) // the memory of all earlier slots
	for _, row := range s {
		before[row.Slot+1] = row.Memory
	}
	for slot := range keyname.Slots {
		before[slot+1] += before[slot]
	}
	total := before[keyname.Slots]
	reaching := func(memory int64) int {
		return sort.Search(len(before), func(slot int) bool { return before[slot] >= memory })
	}
	// earliest[n] is the first slot from which n shards can hold the rest.
	earliest := make([]int, shards+1)
	fits := func(bound int64) bool {
		earliest[0] = keyname.Slots
		for n := range shards {
			earliest[n+1] = reaching(before[earliest[n]] - bound)
		}
		return earliest[shards] == 0
	}
	low, bound := int64(0), total
	for low < bound {
		if middle := low + (bound-low)/2; fits(middle) {
			bound = middle
		} else {
			low = middle + 1
		}
	}
	fits(bound)

	first := 0
	for after := shards - 1; after > 0; after-- {
		ideal := before[first] + (total-before[first])/int64(after+1)
		end := reaching(ideal)
		if end > 0 && ideal-before[end-1] < before[end]-ideal {
			end--
		}
		latest := min(reaching(before[first]+bound+1)-1, keyname.Slots-after)
		first = max(min(max(end, earliest[after]), latest), first+1)
		ends = append(ends, first)
	}
	return append(ends, keyname.Slots)
}
