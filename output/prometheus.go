package output

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/finding"
)

// Prometheus is the name of the text format that node_exporter's textfile collector reads.
const Prometheus = "prometheus"

// seriesPerMetric is how many families, types or databases get a series of their own.
const seriesPerMetric = 50

// A Label is a Prometheus label.
type Label struct{ Name, Value string }

// checkLabel keeps the completeness of a check apart from that of a report, since
// node_exporter refuses a series that two files hold.
var checkLabel = Label{"command", "check"}

// ParseLabel reads NAME=VALUE as a label to go on every series, beside the earlier ones.
func ParseLabel(text string, earlier []Label) (Label, error) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	name, value, _ := strings.Cut(text, "=")
	switch {
	case name == "" || value == "" || !utf8.ValidString(value):
		return Label{}, fmt.Errorf("write it as NAME=VALUE")
	case strings.Trim(name, digits+letters) != "" || strings.Contains(digits, name[:1]) || strings.HasPrefix(name, "__"):
		return Label{}, fmt.Errorf("%q is not a Prometheus label name", name)
	case slices.Contains([]string{"command", "db", "limit", "pattern", "rule", "severity", "type"}, name),
		slices.ContainsFunc(earlier, func(l Label) bool { return l.Name == name }):
		return Label{}, fmt.Errorf("the label %s is already in use", name)
	}
	return Label{name, value}, nil
}

// An exposition collects gauges.
type exposition struct {
	text   bytes.Buffer
	common []Label
	metric string
}

// gauge starts a metric, whose samples follow.
func (e *exposition) gauge(name, help string) *exposition {
	e.metric = "rdblens_" + name
	fmt.Fprintf(&e.text, "# HELP %s %s\n# TYPE %[1]s gauge\n", e.metric, help)
	return e
}

func (e *exposition) sample(value int64, labels ...Label) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var pairs []string
	for _, label := range slices.Concat(e.common, labels) {
		pairs = append(pairs, label.Name+`="`+escape.Replace(label.Value)+`"`)
	}
	if e.text.WriteString(e.metric); len(pairs) > 0 {
		e.text.WriteString("{" + strings.Join(pairs, ",") + "}")
	}
	fmt.Fprintf(&e.text, " %d\n", value)
}

// writeMetrics writes the completeness gauge and, unless figures is nil for want of a whole result, what that adds.
func writeMetrics(w io.Writer, style Style, own []Label, figures func(*exposition)) error {
	e := &exposition{common: style.Labels}
	e.gauge("complete", "1 if the last run read every input to a verified end. If 0, there are no other figures.")
	if figures == nil {
		e.sample(0, own...)
	} else {
		e.sample(1, own...)
		figures(e)
	}
	_, err := e.text.WriteTo(w)
	return err
}

// FailurePrometheus writes what stands for the metrics of a command that failed.
func FailurePrometheus(w io.Writer, command string, style Style) error {
	if command == checkLabel.Value {
		return writeMetrics(w, style, []Label{checkLabel}, nil)
	}
	return writeMetrics(w, style, nil, nil)
}

// ReportPrometheus writes a report as a bounded number of gauges.
func ReportPrometheus(w io.Writer, r *analyze.Report, style Style) error {
	if !r.Complete {
		return FailurePrometheus(w, "report", style)
	}
	return writeMetrics(w, style, nil, func(e *exposition) {
		e.totals(r)
		e.series("type", r.TypeSeries(seriesPerMetric))
		e.seriesWithTTL("db", r.DatabaseSeries(seriesPerMetric))
		e.seriesWithTTL("pattern", r.PatternSeries(seriesPerMetric))
		e.findings(r.Findings)
	})
}

func (e *exposition) totals(r *analyze.Report) {
	e.snapshotTime(r.Summary.SavedAt())
	var fullest, biggest int64
	for _, source := range r.Sources {
		fullest = max(fullest, source.RestoreBytes)
	}
	for _, k := range head(r.Biggest, 1) {
		biggest = k.Memory
	}
	t := &r.Totals
	e.gauge("sources", "Dumps that were added up.").sample(int64(len(r.Sources)))
	e.gauge("keys", "Keys in all dumps.").sample(t.Keys)
	e.gauge("memory_bytes", "MEMORY USAGE of all keys.").sample(t.Memory)
	e.gauge("allocated_bytes", "Memory really allocated for all keys.").sample(t.Allocated)
	e.gauge("disk_bytes", "What all keys take in the dumps, uncompressed.").sample(t.Disk)
	e.gauge("restore_bytes", "used_memory after loading all dumps, less that of empty servers.").sample(r.Capacity.Bytes)
	e.gauge("fullest_source_restore_bytes", "The same for the dump that needs most.").sample(fullest)
	e.gauge("biggest_key_bytes", "MEMORY USAGE of the biggest key.").sample(biggest)
	e.gauge("keys_without_ttl", "Keys that never expire.").sample(t.WithoutTTL)
	e.gauge("without_ttl_bytes", "MEMORY USAGE of the keys that never expire.").sample(t.WithoutTTLMemory)
	e.gauge("expired_keys", "Keys that were past their deadline when the dump was saved.").sample(t.Expired)
	e.gauge("expired_bytes", "MEMORY USAGE of the keys that were past their deadline.").sample(t.ExpiredMemory)
}

func (e *exposition) byLabel(label, name, help string, series []analyze.Series, value func(analyze.Series) int64) {
	if len(series) > 0 {
		e.gauge(label+"_"+name, help+", by "+label+".")
	}
	for _, s := range series {
		e.sample(value(s), Label{label, s.Label})
	}
}

func (e *exposition) series(label string, series []analyze.Series) {
	e.byLabel(label, "keys", "Keys", series, func(s analyze.Series) int64 { return s.Keys })
	e.byLabel(label, "memory_bytes", "MEMORY USAGE", series, func(s analyze.Series) int64 { return s.Memory })
}

func (e *exposition) seriesWithTTL(label string, series []analyze.Series) {
	e.series(label, series)
	e.byLabel(label, "keys_without_ttl", "Keys that never expire", series, func(s analyze.Series) int64 { return s.WithoutTTL })
}

// findings writes zeros too, so that a rule's series does not come and go.
func (e *exposition) findings(findings []finding.Finding) {
	counts := map[[2]string]int64{}
	for _, f := range findings {
		counts[[2]string{f.Rule, f.Severity}]++
	}
	e.gauge("findings", "Findings in the report, by rule and severity.")
	for _, rule := range finding.Rules {
		for _, severity := range []string{finding.Notice, finding.Warning} {
			e.sample(counts[[2]string{rule, severity}], Label{"rule", rule}, Label{"severity", severity})
		}
	}
}

// CheckPrometheus writes how often each limit was breached.
func CheckPrometheus(w io.Writer, check *check.Check, style Style) error {
	if !check.Complete {
		return FailurePrometheus(w, checkLabel.Value, style)
	}
	return writeMetrics(w, style, []Label{checkLabel}, func(e *exposition) {
		e.snapshotTime(check.SavedAt, checkLabel)
		e.gauge("check_breaches", "Breaches of each limit that the check applied.")
		for _, limit := range check.Limits {
			e.sample(limit.Breaches, Label{"limit", limit.Limit})
		}
	})
}

func (e *exposition) snapshotTime(savedAt analyze.Time, labels ...Label) {
	if savedAt != 0 {
		e.gauge("snapshot_timestamp_seconds", "When the oldest dump was saved, in Unix time.").sample(int64(savedAt), labels...)
	}
}
