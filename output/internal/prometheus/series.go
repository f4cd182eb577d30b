package prometheus

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// longestLabel is how many bytes of a name a group keeps.
const longestLabel = 200

// A group is the keys that one series stands for. Its label is
// printable UTF-8, unique in its list, and never the name of a key.
type group struct {
	Label string
	summary.Tally
	WithoutTTL   int64
	RestoreBytes int64 // of an owner
}

// patternSeries returns the largest families, and the rest as OtherRow. Monitoring systems
// are widely read and keep labels for long, so a label holds only what redaction leaves.
func patternSeries(r *analyze.Report) []group {
	var patterns []redact.Weighted
	for _, row := range r.Patterns {
		patterns = append(patterns, redact.Weighted{Pattern: string(row.Pattern), Keys: row.Keys})
	}
	label := aggregate.WithoutSerial // a serial number would mean another family tomorrow
	if !r.Redacted {
		label = redact.New(aggregate.SeparatorsOf(&r.Summary.Settings), patterns, nil).Stem
	}
	var all []group
	for _, row := range r.Patterns {
		g := group{Label: label(string(row.Pattern)), Tally: row.Tally, WithoutTTL: row.WithoutTTL}
		// A label with no id in it is a key's name, which many databases or dumps can hold.
		if row.Folded || row.Keys < 2 || !strings.ContainsAny(g.Label, "*?[") || g.Label == "*" || g.Label == string(row.LargestKey) {
			g.Label = summary.OtherRow
		}
		all = append(all, g)
	}
	return foldSeries(all, seriesPerMetric)
}

// databaseSeries returns the largest databases, and the rest as OtherRow.
func databaseSeries(r *analyze.Report) []group {
	var all []group
	for _, row := range r.Databases {
		all = append(all, group{Label: strconv.Itoa(row.DB), Tally: row.Tally, WithoutTTL: row.WithoutTTL})
	}
	return foldSeries(all, seriesPerMetric)
}

// typeSeries returns the largest types, and the rest as OtherRow. They do not count WithoutTTL.
func typeSeries(r *analyze.Report) []group {
	var all []group
	for _, row := range r.Types {
		all = append(all, group{Label: row.Type, Tally: row.Tally})
	}
	return foldSeries(all, seriesPerMetric)
}

// foldSeries makes labels printable and unique, and adds up all but the n largest groups as OtherRow.
func foldSeries(all []group, n int) []group {
	merge := func() {
		all = lists.Merge(all, nil, func(s *group) string { return s.Label }, func(to, from *group) {
			to.Add(from.Tally)
			to.WithoutTTL += from.WithoutTTL
			to.RestoreBytes += from.RestoreBytes
		})
	}
	for i, series := range all {
		label, rest := lists.CutText(keyname.Printable(keyname.UTF8(series.Label)), longestLabel)
		if all[i].Label = label; rest != "" {
			all[i].Label += "…"
		}
	}
	merge()
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(b.Memory, a.Memory) })
	for i := range all {
		if all[i].Label != summary.OtherRow {
			if n--; n < 0 {
				all[i].Label = summary.OtherRow
			}
		}
	}
	merge()
	return all
}
