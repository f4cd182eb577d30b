package diff

import (
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A KeyChange compares one key that is among the biggest of its type on either
// side. If several shards hold the name, it sums them.
type KeyChange struct {
	DB     int          `json:"db"`
	Key    keyname.Text `json:"key"`
	KeyHex string       `json:"key_hex,omitempty"` // if the name is not UTF-8
	Type   string       `json:"type"`
	Change
	ElementsBefore int64 `json:"elements_before,omitempty"`
	ElementsAfter  int64 `json:"elements_after,omitempty"`
}

type keyID struct {
	name string
	db   int32
}

func idOf(k *summary.Key) keyID { return keyID{string(k.Name), k.DB} }

// A keyIndex holds what a summary knows of single keys: the figures of those
// that it lists, and how large any other can be.
type keyIndex struct {
	*side
	listed map[keyID]summary.Sums
	// The memory of the keys that are in no list.
	unlistedBySlot   map[int]int64
	unlistedByFamily map[string]int64
	unlistedMax      [parser.TypeCount]int64 // of any one key
}

func newKeyIndex(s *side) *keyIndex {
	x := &keyIndex{side: s, listed: map[keyID]summary.Sums{}, unlistedBySlot: map[int]int64{}, unlistedByFamily: map[string]int64{}}
	for _, row := range s.Slots {
		x.unlistedBySlot[row.Slot] = row.Memory
	}
	for name, family := range s.byName {
		x.unlistedByFamily[name] = family.Stats.Memory
	}
	for _, row := range s.Types() {
		if top := s.Top[row.Type]; int64(len(top)) < row.Keys {
			typ, _ := summary.ParseType(row.Type)
			smallest := row.Memory
			if len(top) > 0 {
				smallest = top[len(top)-1].Memory
			}
			x.unlistedMax[typ] = max(x.unlistedMax[typ], smallest)
		}
	}
	type record struct {
		keyID
		source string
		memory int64
	}
	seen := map[record]bool{}
	s.EachKey(func(k *summary.Key) {
		if r := (record{idOf(k), k.Details().Source, k.Memory}); !seen[r] && !k.Details().NameCut {
			seen[r] = true
			x.list(k)
		}
	})
	return x
}

func (x *keyIndex) list(k *summary.Key) {
	sums := x.listed[idOf(k)]
	sums.AddSums(&summary.Sums{Tally: summary.Tally{Keys: 1, Memory: k.Memory}, Elements: max(k.Elements, 0)})
	x.listed[idOf(k)] = sums
	x.unlistedBySlot[k.Slot()] -= k.Memory
	x.unlistedByFamily[x.families.OfName(k.Name)] -= k.Memory
}

// mostIfUnlisted returns the most memory that a key can have without being in
// a list. It is 0 if there can be no such key. The key may have changed its type.
func (x *keyIndex) mostIfUnlisted(k *summary.Key) int64 {
	most := min(x.unlistedBySlot[k.Slot()], slices.Max(x.unlistedMax[:]))
	if x.families.Exact && x.Shapes.TakenBound == 0 {
		name, ofItsTypes := x.families.OfName(k.Name), int64(0)
		if family := x.byName[name]; family != nil {
			for typ, keys := range family.Stats.Types {
				if keys > 0 {
					ofItsTypes = max(ofItsTypes, min(x.unlistedMax[typ], family.Stats.LargestMemory))
				}
			}
		}
		most = min(most, ofItsTypes, x.unlistedByFamily[name])
	}
	return max(most, 0)
}

// extentOf returns what is known of a name that up to so many shards hold.
func (x *keyIndex) extentOf(k *summary.Key, holders int64) extent {
	listed := x.listed[idOf(k)].Tally
	return x.extent(listed, min(arith.Product(holders-listed.Keys, x.mostIfUnlisted(k)), x.Totals.Memory))
}

func keyChanges(before, after *side) (rows []KeyChange) {
	was, is := newKeyIndex(before), newKeyIndex(after)
	keys := slices.Concat(after.Biggest(math.MaxInt), before.Biggest(math.MaxInt))
	slices.SortStableFunc(keys, func(a, b summary.Key) int { return aggregate.CompareNames(&a, &b) })
	keys = slices.CompactFunc(keys, func(a, b summary.Key) bool { return idOf(&a) == idOf(&b) })
	for i := range keys {
		k := &keys[i]
		a, b := was.listed[idOf(k)], is.listed[idOf(k)]
		holders := max(a.Keys, b.Keys)
		rows = append(rows, KeyChange{
			DB: int(k.DB), Key: keyname.Text(k.Name), KeyHex: keyname.Text(k.Name).Hex(), Type: k.TypeName(), ElementsBefore: a.Elements, ElementsAfter: b.Elements,
			Change: newChange(was.extentOf(k, holders), is.extentOf(k, holders)),
		})
	}
	return rows
}
