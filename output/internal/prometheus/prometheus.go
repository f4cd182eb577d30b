// Package prometheus writes gauges in the text format that node_exporter's textfile collector reads.
package prometheus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/output/internal/view"
)

// A Label is a Prometheus label.
type Label struct{ Name, Value string }

// parseLabels reads labels that are written as NAME=VALUE, to go on every series.
func parseLabels(texts []string) (labels []Label, err error) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	used := []string{"command", "db", "limit", "pattern", "rule", "severity", "type"}
	for _, text := range texts {
		name, value, _ := strings.Cut(text, "=")
		switch {
		case name == "" || value == "" || !utf8.ValidString(value):
			return nil, errors.New("write it as NAME=VALUE")
		case strings.Trim(name, digits+letters) != "" || strings.Contains(digits, name[:1]) || strings.HasPrefix(name, "__"):
			return nil, fmt.Errorf("%q is not a Prometheus label name", name)
		case slices.Contains(used, name):
			return nil, fmt.Errorf("the label %s is already in use", name)
		}
		labels, used = append(labels, Label{name, value}), append(used, name)
	}
	return labels, nil
}

// An exposition collects gauges.
type exposition struct {
	text   bytes.Buffer
	common []Label
	metric string
	err    error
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
	all := slices.Concat(e.common, labels)
	for i, label := range all {
		if slices.ContainsFunc(all[:i], func(other Label) bool { return other.Name == label.Name }) {
			e.err = fmt.Errorf("the label %s is already in use by %s; choose another name", label.Name, e.metric)
		}
		pairs = append(pairs, label.Name+`="`+escape.Replace(label.Value)+`"`)
	}
	if e.text.WriteString(e.metric); len(pairs) > 0 {
		e.text.WriteString("{" + strings.Join(pairs, ",") + "}")
	}
	fmt.Fprintf(&e.text, " %d\n", value)
}

// writeMetrics writes the completeness gauge under its own labels and, for a complete result, what figures adds.
func writeMetrics(w io.Writer, style view.Style, complete bool, own []Label, figures func(*exposition)) error {
	common, err := parseLabels(style.Labels)
	if err != nil {
		return err
	}
	e := &exposition{common: common}
	e.gauge("complete", "1 if the last run read every input to a verified end. If 0, there are no other figures.")
	e.sample(int64(arith.OneIf(complete)), own...)
	if complete {
		figures(e)
	}
	if e.err != nil { // Prometheus refuses a whole file for one series with two labels of a name
		return e.err
	}
	_, err = e.text.WriteTo(w)
	return err
}

func (e *exposition) snapshotTime(savedAt analyze.Time, labels ...Label) {
	if savedAt != 0 {
		e.gauge("snapshot_timestamp_seconds", "When the oldest dump was saved, in Unix time.").sample(int64(savedAt), labels...)
	}
}

func (e *exposition) skippedFiles(sources []summary.Source, labels ...Label) {
	var count int64
	for i := range sources {
		count += sources[i].SkippedCount
	}
	if count > 0 {
		e.gauge("skipped_files", "Files in a directory or archive that were not read.").sample(count, labels...)
	}
}
