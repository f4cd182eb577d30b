package pattern

import "testing"

type tally struct{ Keys, Memory int64 }

func (s *tally) Merge(other *tally) { s.Keys += other.Keys; s.Memory += other.Memory }
func (s *tally) Weight() int64      { return s.Memory }
func (s *tally) Count() int64       { return s.Keys }

type testTable = Table[tally, *tally]

func weightOf(name string) int64 { return 50 + int64(len(name)) }

func add(table *testTable, name string) (shape string) {
	stats, borrowed, _ := table.Add([]byte(name), weightOf(name))
	stats.Merge(&tally{1, weightOf(name)})
	return string(borrowed)
}

func tableOf(names []string) *testTable {
	table := NewTable[tally](Options{})
	for _, name := range names {
		add(table, name)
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

func BenchmarkAdd(b *testing.B) {
	for _, c := range []struct {
		name      string
		templates []string
	}{
		{"ids", []string{"session:<uuid>", "user:<n 5000000>:visits", "rate:<ip>:<n 5000000>", "product:stock:<n 5000000>"}},
		{"long", []string{"spring:session:sessions:expires:<uuid>", "_session_id:2::<hex 64>"}},
		{"words", []string{"cart:<name>:items"}},
		{"noise", []string{"<bytes 20>"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			const count = 1 << 18
			m, ends := newMaker(1), make([]int, count+1)
			var text []byte
			for i := range count {
				text = append(text, m.name(c.templates[m.IntN(len(c.templates))])...)
				ends[i+1] = len(text)
			}
			table := NewTable[tally](Options{})
			b.ReportAllocs()
			for i := 0; b.Loop(); i = (i + 1) % count {
				stats, _, _ := table.Add(text[ends[i]:ends[i+1]], 64)
				stats.Keys++
				stats.Memory += 64
			}
		})
	}
}
