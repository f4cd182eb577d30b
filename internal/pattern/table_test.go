package pattern

import (
	"github.com/rdblens/rdblens/internal/shape"
)

type tally struct{ Keys, Memory int64 }

func (s *tally) Merge(other *tally) { s.Keys += other.Keys; s.Memory += other.Memory }
func (s *tally) Weight() int64      { return s.Memory }
func (s *tally) Count() int64       { return s.Keys }

type testTable = Table[tally, *tally]

func weightOf(name string) int64 { return 50 + int64(len(name)) }

// add counts a name, and returns the shape of its row.
func add(table *testTable, shaper *shape.Shaper, name string) string {
	place := table.Add(shaper.Of([]byte(name)), 1, weightOf(name))
	place.Stats.Merge(&tally{1, weightOf(name)})
	return string(place.Shape)
}

func tableOf(names []string) *testTable {
	table, shaper := NewTable[tally](Options{}), shape.New(nil)
	for _, name := range names {
		add(table, shaper, name)
	}
	return table
}

func keysByFamily(families *Families[tally]) map[string]int64 {
	keys := map[string]int64{}
	for _, row := range families.Rows {
		keys[row.Pattern] = row.Stats.Keys
	}
	return keys
}
