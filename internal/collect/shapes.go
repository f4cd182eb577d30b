package collect

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/shape"
)

type familyPlace = pattern.Place[aggregate.FamilyStats]

// shapeGroups are the keys of a batch, grouped by shape.
type shapeGroups struct {
	shaper  *shape.Shaper
	groups  heavy.Groups
	matcher pattern.Matcher
	places  []familyPlace // of each group, once it is merged
}

// matchRules spares the merge, which is serial, from trying the learned rules on each shape.
func (g *shapeGroups) matchRules() { g.matcher.Match(g.shaper.Text, g.groups.Items) }

// A shapeTable has a row for each shape of a dump.
type shapeTable struct {
	*pattern.Table[aggregate.FamilyStats, *aggregate.FamilyStats]
}

func newShapeTable(settings *summary.Settings) shapeTable {
	return shapeTable{pattern.NewTable[aggregate.FamilyStats](aggregate.PatternOptions(settings))}
}

// place finds the row of each group of a batch, and adds its keys and memory.
func (t shapeTable) place(batch *shapeGroups) {
	clear(batch.places) // or those past the new end would keep moved rows alive
	batch.places = t.AddAll(batch.places[:0], batch.shaper.Text, batch.groups.Items, &batch.matcher)
	for i := range batch.places {
		group := &batch.groups.Items[i]
		batch.places[i].Stats.Add(summary.Tally{Keys: group.Count, Memory: group.Weight})
	}
}
