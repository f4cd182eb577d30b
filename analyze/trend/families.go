package trend

import (
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// A PatternTrend is the growth of one family of keys.
type PatternTrend struct {
	Pattern       keyname.Text `json:"pattern"`
	BytesPerDay   int64        `json:"bytes_per_day"`
	summary.Tally              // on the last night that knows it
}

// Bytes returns the growth in a day.
func (p PatternTrend) Bytes() int64 { return p.BytesPerDay }

func (h *History) patternTrends(nights []night) []PatternTrend {
	// The first and last nights name the families of all.
	naming, names := pattern.Align[aggregate.FamilyStats](h.oldest.Shapes, h.newest.Shapes)[1], map[keyname.Bytes]string{}
	tallies, seen := make([]map[string]summary.Tally, len(nights)), map[string]bool{}
	for i, n := range nights {
		tallies[i] = map[string]summary.Tally{}
		for _, p := range n {
			for _, row := range p.families {
				name, known := names[row.Name]
				if !known {
					name = naming.Of(string(row.Name))
					names[row.Name], seen[name] = name, true
				}
				row.Add(tallies[i][name])
				tallies[i][name] = row.Tally
			}
		}
	}
	rows := []PatternTrend{}
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		row, family, present := PatternTrend{Pattern: keyname.Text(name)}, series{}, 0
		for i, n := range nights {
			// A family that is not among a night's largest has an unknown size there, not none.
			if tally, listed := tallies[i][name]; listed || !slices.ContainsFunc(n, func(p *input) bool { return p.folded }) {
				row.Tally, family, present = tally, append(family, Point{n.savedAt(), tally.Memory}), present+arith.OneIf(listed)
			}
		}
		if family.whyTooShort() == "" && (present > 1 || row.Keys > 0) {
			row.BytesPerDay = rounded(family.fit().perDay)
			rows = append(rows, row)
		}
	}
	return growth.Sorted(rows)
}
