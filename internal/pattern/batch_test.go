package pattern

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/shape"
)

func TestMatchingAheadChangesNothing(t *testing.T) {
	names, _ := generate(1, []kind{
		{keys: 30_000, template: "follow:<name>:<name>"}, {keys: 20_000, template: "<name>:<n 999>"},
		{keys: 10_000, template: "cart:<name>:items"}, {keys: 3000, template: "session:<uuid>"},
	})
	// Each batch goes to the next of so many matchers, whose rules are that much out of date. With none, no rule is tried ahead.
	fill := func(matchers []Matcher) (_ Snapshot[tally], matched int) {
		table, shaper := NewTable[tally](Options{}), shape.New(nil)
		for number, batch := range slices.Collect(slices.Chunk(names, 500)) {
			var groups heavy.Groups
			text, bounds, m := []byte{}, []uint32{0}, new(Matcher)
			for _, name := range batch {
				text = append(text, name...)
				bounds = append(bounds, uint32(len(text)))
			}
			shaper.Group(text, bounds, &groups)
			for _, group := range groups.Of {
				groups.Items[group].Count++
				groups.Items[group].Weight++
			}
			if matchers != nil {
				m = &matchers[number%len(matchers)]
			}
			m.Match(shaper.Text, groups.Items)
			for i, place := range table.AddAll(nil, shaper.Text, groups.Items, m) {
				place.Stats.Merge(&tally{groups.Items[i].Count, groups.Items[i].Weight})
				matched += min(int(m.matches[i].end), 1)
			}
		}
		return table.Finish(), matched
	}
	want, _ := fill(nil)
	for _, count := range []int{1, 30} {
		got, matched := fill(make([]Matcher, count))
		assert.Greater(t, matched, 10_000)
		assert.Equal(t, want, got)
	}
}
