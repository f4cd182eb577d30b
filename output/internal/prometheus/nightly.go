package prometheus

import (
	"io"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Night writes the gauges of a report, with the alarms and the forecast.
func Night(w io.Writer, n *nightly.Night, style view.Style) error {
	return writeMetrics(w, style, n.Complete, nil, func(e *exposition) {
		e.report(n.Report)
		counts := n.Counts()
		e.gauge("alarms", "Alarms that stand, by limit.")
		for _, limit := range slices.Sorted(maps.Keys(counts)) {
			e.sample(counts[limit], Label{"limit", limit})
		}
		e.gauge("fullest_source_used_bytes", "What the fullest server uses of its maxmemory.").sample(n.Used)
		if n.MaxMemory > 0 {
			e.gauge("maxmemory_bytes", "The limit of each server.").sample(n.MaxMemory)
		}
		if n.DaysUntilFull != nil {
			e.gauge("time_until_full_seconds", "From the snapshot until the first server reaches maxmemory, in whole days of 86400. Absent if no date is foreseen.").
				sample(*n.DaysUntilFull * units.Day)
		}
		if n.Trend.BytesPerDay != nil {
			e.gauge("daily_growth_bytes", "The recent change in MEMORY USAGE of all keys in a day.").sample(*n.Trend.BytesPerDay)
		}
		if n.Savings != nil {
			e.gauge("savings_bytes", "What the steps that delete no data would free together.").sample(n.Savings.Total)
		}
	})
}
