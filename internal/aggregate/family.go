package aggregate

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// LongestExample is how much of a name a family keeps, so that thousands of
// families of long names stay small.
const LongestExample = 256

// FamilyStats are the figures of one shape of name, or of a family of them.
type FamilyStats struct {
	summary.Tally
	WithoutTTL    summary.Tally           `json:"without_ttl"`
	Unowned       summary.Tally           `json:"unowned,omitzero"`
	TimeLeft      TimeLeft                `json:"time_left,omitempty"`
	Idle          summary.Idle            `json:"idle,omitzero"`
	IntegerIdle   summary.Idle            `json:"-"`                     // of small integers, which count only if the server does not share them between keys
	Types         [parser.TypeCount]int64 `json:"types"`                 // keys of each parser.Type
	ModuleType    string                  `json:"module_type,omitempty"` // that all its module values have, if that is known
	LargestMemory int64                   `json:"largest_memory"`
	LargestName   ExampleName             `json:"largest_name"`
	Flags         []Flagged               `json:"flags,omitempty"` // ordered by Flag
	Sample        content.Sample          `json:"sample,omitzero"` // of its values; empty in older reports
}

// Flagged sums the keys of a family that have one fault.
type Flagged struct {
	Flag string `json:"flag"` // a rule, or for the encoding rule the setting that the keys are just past
	summary.Tally
	Stake int64       `json:"stake"`           // what the rule adds up, such as bytes saved or entries pending
	Needs int64       `json:"needs,omitempty"` // the setting's value that would fit them all
	Score int64       `json:"score"`           // Worst's part of Stake
	Worst summary.Key `json:"worst"`
	// Counters tallies hot keys by LFU counter, since how hot is hot depends on all the other keys.
	Counters summary.Histogram `json:"counters,omitempty"`
}

// ExampleName is a name in a buffer that can be reused.
type ExampleName []byte

// MarshalJSON implements [encoding/json.Marshaler].
func (n ExampleName) MarshalJSON() ([]byte, error) { return keyname.Bytes(n).MarshalJSON() }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (n *ExampleName) UnmarshalJSON(data []byte) error {
	var name keyname.Bytes
	err := name.UnmarshalJSON(data)
	*n = ExampleName(name)
	return err
}

// Weight is the figure by which families are ranked and kept.
func (f *FamilyStats) Weight() int64 { return f.Memory }

// Count is the number of keys.
func (f *FamilyStats) Count() int64 { return f.Keys }

// Merge adds other to f, and keeps no reference to it.
func (f *FamilyStats) Merge(other *FamilyStats) {
	f.Add(other.Tally)
	f.WithoutTTL.Add(other.WithoutTTL)
	f.Unowned.Add(other.Unowned)
	f.Idle.Add(other.Idle)
	f.IntegerIdle.Add(other.IntegerIdle)
	if other.Types[parser.TypeModule] > 0 {
		f.NoteModule(other.ModuleType, f.Types[parser.TypeModule] == 0)
	}
	for typ, keys := range other.Types {
		f.Types[typ] += keys
	}
	for i, keys := range other.TimeLeft {
		f.TimeLeft.add(i, keys)
	}
	f.Sample.Merge(other.Sample)
	f.OfferLargest(other.LargestMemory, other.LargestName)
	for i := range other.Flags {
		f.AddFlagged(&other.Flags[i])
	}
}

// NoteModule takes in the type of a module value, which may be the family's first.
func (f *FamilyStats) NoteModule(typeName string, first bool) {
	if first {
		f.ModuleType = typeName
	} else if f.ModuleType != typeName {
		f.ModuleType = ""
	}
}

// AddFlagged adds keys to those that have the same flag, and keeps no reference to them.
func (f *FamilyStats) AddFlagged(more *Flagged) {
	sum := f.sumsOf(more.Flag)
	sum.add(more.Tally, more.Stake, more.Score, &more.Worst)
	if sum.Needs = max(sum.Needs, more.Needs); len(more.Counters) > 0 {
		sum.Counters = addHistograms(sum.Counters, more.Counters)
	}
}

// OfferLargest keeps a key if it is the largest so far, or as large and first by name.
func (f *FamilyStats) OfferLargest(memory int64, name []byte) {
	if memory > f.LargestMemory || memory == f.LargestMemory && bytes.Compare(name, f.LargestName) < 0 {
		f.LargestMemory, f.LargestName = memory, append(f.LargestName[:0], name...)
	}
}

// FlagKey counts one key towards a fault, and returns the fault's sums.
func (f *FamilyStats) FlagKey(flag string, k *summary.Key, stake int64) *Flagged {
	sum := f.sumsOf(flag)
	sum.add(summary.Tally{Keys: 1, Memory: k.Memory}, stake, stake, k)
	return sum
}

// sumsOf is Flagged, but starts the sums of a flag that has none.
func (f *FamilyStats) sumsOf(flag string) *Flagged {
	if sum := f.Flagged(flag); sum != nil {
		return sum
	}
	at, _ := slices.BinarySearchFunc(f.Flags, flag, func(a Flagged, flag string) int { return cmp.Compare(a.Flag, flag) })
	f.Flags = slices.Insert(f.Flags, at, Flagged{Flag: flag, Score: -1})
	return &f.Flags[at]
}

// Flagged returns the sums of the keys that have a flag, or nil.
func (f *FamilyStats) Flagged(flag string) *Flagged {
	for i := range f.Flags {
		if f.Flags[i].Flag == flag {
			return &f.Flags[i]
		}
	}
	return nil
}

func (f *Flagged) add(keys summary.Tally, stake, score int64, worst *summary.Key) {
	f.AddKeys(keys, stake)
	if score > f.Score || score == f.Score && CompareNames(worst, &f.Worst) < 0 {
		f.Score = score
		CopyCut(&f.Worst, worst, LongestExample)
	}
}

// AddKeys counts keys that are known not to be the worst.
func (f *Flagged) AddKeys(keys summary.Tally, stake int64) {
	f.Add(keys)
	f.Stake += min(stake, math.MaxInt64-f.Stake)
}
