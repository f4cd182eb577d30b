package prometheus

import (
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/output/internal/view"
)

// seriesPerMetric is how many families, types or databases get a series of their own.
const seriesPerMetric = 50

// Report writes a report as a bounded number of gauges.
func Report(w io.Writer, r *analyze.Report, style view.Style) error {
	return writeMetrics(w, style, r.Complete, nil, func(e *exposition) { e.report(r) })
}

func (e *exposition) report(r *analyze.Report) {
	e.totals(r)
	e.series("type", typeSeries(r))
	e.seriesWithTTL("db", databaseSeries(r))
	e.seriesWithTTL("pattern", patternSeries(r))
	e.owners(r)
	e.findings(r.Findings)
}

func (e *exposition) totals(r *analyze.Report) {
	e.snapshotTime(r.Summary.SavedAt())
	e.skippedFiles(r.Sources)
	fullest := view.Largest(r.Sources, func(s summary.Source) int64 { return s.RestoreBytes })
	var biggest summary.Key
	for _, k := range lists.Head(r.Biggest, 1) {
		biggest = k
	}
	t := &r.Totals
	e.gauge("sources", "Dumps that were added up.").sample(int64(len(r.Sources)))
	e.gauge("keys", "Keys in all dumps.").sample(t.Keys)
	e.gauge("memory_bytes", "MEMORY USAGE of all keys.").sample(t.Memory)
	e.gauge("allocated_bytes", "Memory really allocated for all keys.").sample(t.Allocated)
	e.gauge("disk_bytes", "What all keys take in the dumps, uncompressed.").sample(t.Disk)
	e.gauge("restore_bytes", "used_memory after loading all dumps, less that of empty servers.").sample(r.Capacity.Bytes)
	e.gauge("fullest_source_restore_bytes", "The same for the dump that needs most.").sample(fullest)
	e.gauge("biggest_key_bytes", "MEMORY USAGE of the biggest key.").sample(biggest.Memory)
	e.gauge("biggest_key_allocated_bytes", "Memory really allocated for that key.").sample(biggest.Allocated)
	e.gauge("keys_without_ttl", "Keys that never expire.").sample(t.WithoutTTL)
	e.gauge("without_ttl_bytes", "MEMORY USAGE of the keys that never expire.").sample(t.WithoutTTLMemory)
	e.gauge("expired_keys", "Keys that were past their deadline when the dump was saved.").sample(t.Expired)
	e.gauge("expired_bytes", "MEMORY USAGE of the keys that were past their deadline.").sample(t.ExpiredMemory)
}

func (e *exposition) byLabel(label, name, help string, series []group, value func(group) int64) {
	if len(series) > 0 {
		e.gauge(label+"_"+name, help+", by "+label+".")
	}
	for _, s := range series {
		e.sample(value(s), Label{label, s.Label})
	}
}

func (e *exposition) series(label string, series []group) {
	e.byLabel(label, "keys", "Keys", series, func(s group) int64 { return s.Keys })
	e.byLabel(label, "memory_bytes", "MEMORY USAGE", series, func(s group) int64 { return s.Memory })
}

func (e *exposition) seriesWithTTL(label string, series []group) {
	e.series(label, series)
	e.byLabel(label, "keys_without_ttl", "Keys that never expire", series, func(s group) int64 { return s.WithoutTTL })
}

// findings writes zeros too, so that a rule's series does not come and go.
func (e *exposition) findings(findings []finding.Finding) {
	counts := map[[2]string]int64{}
	for _, f := range findings {
		counts[[2]string{f.Rule, f.Severity}]++
	}
	e.gauge("findings", "Findings in the report, by rule and severity.")
	for _, rule := range rules.Names {
		for _, severity := range []string{finding.Notice, finding.Warning} {
			e.sample(counts[[2]string{rule, severity}], Label{"rule", rule}, Label{"severity", severity})
		}
	}
}
