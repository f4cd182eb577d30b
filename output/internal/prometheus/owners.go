package prometheus

import (
	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
)

// mostOwnerSeries bounds the owners that an owners file spells out.
const mostOwnerSeries = 1000

// owners gives a series to each owner in the file, and to the largest of those from key names.
func (e *exposition) owners(r *analyze.Report) {
	var all []group
	fixed, fromNames := mostOwnerSeries, seriesPerMetric
	if r.Redacted {
		fromNames = 0 // a serial number would mean another owner tomorrow
	}
	for _, row := range r.Owners {
		g, room := group{Label: string(row.Owner), Tally: row.Tally, WithoutTTL: row.WithoutTTL, RestoreBytes: row.RestoreBytes}, &fixed
		if row.FromNames {
			room = &fromNames
		}
		if *room--; *room < 0 && !row.Rest {
			g.Label = summary.OtherRow
		}
		all = append(all, g)
	}
	// An owner that has lost its keys reads 0, and does not vanish.
	for i := 0; r.Summary.KnowsOwners() && i < len(r.Summary.Owners.Rows) && fixed > 0; i++ {
		if row := &r.Summary.Owners.Rows[i]; row.Keys == 0 {
			all, fixed = append(all, group{Label: string(row.Name)}), fixed-1
		}
	}
	all = foldSeries(all, len(all))
	e.seriesWithTTL("owner", all)
	e.byLabel("owner", "restore_bytes", "Share of used_memory after loading all dumps", all, func(g group) int64 { return g.RestoreBytes })
}
