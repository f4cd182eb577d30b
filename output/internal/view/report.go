package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// ExpiryFacts says in a few phrases how much never expires, and how much soon will.
func ExpiryFacts(r *analyze.Report) []string {
	t := &r.Totals
	parts := []string{fmt.Sprintf("%s without TTL (%s)", units.Count(t.WithoutTTL), units.Size(t.WithoutTTLMemory))}
	if t.Expired > 0 {
		parts = append(parts, fmt.Sprintf("%s expired (%s)", units.Count(t.Expired), units.Size(t.ExpiredMemory)))
	}
	var due int64
	for _, horizon := range []struct {
		name    string
		seconds int64
	}{{"an hour", units.Hour}, {"a day", units.Day}} {
		before := due
		for _, point := range r.Expiry {
			if point.Within <= horizon.seconds {
				due = point.Memory
			}
		}
		if due > before {
			parts = append(parts, units.Size(due)+" expires within "+horizon.name)
		}
	}
	return parts
}

// TypeOf names the type of a family's keys.
func TypeOf(row *analyze.PatternRow) string {
	if names := slices.Collect(maps.Keys(row.Types)); len(names) == 1 {
		return cmp.Or(row.ModuleType, names[0])
	}
	return "mixed"
}

// SourceOf returns the end of the name of a key's dump, if there are several.
func SourceOf(k *analyze.Key) string {
	source := k.Details().Source
	if source == "" {
		return ""
	}
	name := []rune(keyname.Display(source))
	const longest = 16
	if len(name) > longest {
		return "…" + string(name[len(name)-longest+1:])
	}
	return string(name)
}

// Databases returns a report's databases, largest first.
func Databases(r *analyze.Report) []summary.DatabaseRow {
	return slices.SortedStableFunc(slices.Values(r.Databases), func(a, b summary.DatabaseRow) int { return cmp.Compare(b.Memory, a.Memory) })
}

// Families returns the first n families and the folded row, with the number and the sum of the others.
func Families(r *analyze.Report, n int) (shown []analyze.PatternRow, hidden int64, rest summary.Tally) {
	for i, row := range r.Patterns {
		if i < n || row.Folded {
			shown = append(shown, row)
		} else {
			hidden++
			rest.Add(row.Tally)
		}
	}
	return shown, hidden, rest
}

// Largest returns the largest figure of any row, or 0.
func Largest[Row any](rows []Row, figure func(Row) int64) (largest int64) {
	for _, row := range rows {
		largest = max(largest, figure(row))
	}
	return largest
}

// A RestorePart is one line of what a restore takes.
type RestorePart struct {
	Name  string
	Bytes int64
	Rough bool
}

// RestoreParts lists the parts of a restore that take any memory.
func RestoreParts(restore *summary.Restore, rough bool) []RestorePart {
	parts := &restore.Parts
	return slices.DeleteFunc([]RestorePart{
		{"values", parts.Values, rough}, {"key names", parts.KeyNames, false}, {"main tables", parts.MainTables, false},
		{"expiry tables", parts.ExpiryTables, false}, {"slot tables", parts.SlotTables, false}, {"scripts", parts.Scripts, false},
		{"shared by module values", parts.Shared, false}, {"search indexes, at least", parts.Indexes, false},
	}, func(part RestorePart) bool { return part.Bytes <= 0 })
}

// PrefixTree returns the n largest prefixes that say more than their keys do, each followed
// by those below it, and the sum of the first level's other prefixes.
func PrefixTree(r *analyze.Report, n int) (tree []analyze.PrefixRow, rest summary.Tally) {
	if len(r.Summary.Prefixes) == 0 {
		return nil, rest
	}
	shown := lists.Head(slices.DeleteFunc(slices.Clone(r.Prefixes), func(row analyze.PrefixRow) bool {
		return row.Folded || row.Depth > 1 && (row.Keys == 1 || row.Memory < r.Totals.Memory/1000)
	}), n)
	rest = r.Summary.Prefixes[0].Total
	var branch func(parent keyname.Text, depth int)
	branch = func(parent keyname.Text, depth int) {
		for _, row := range shown {
			if row.Depth == depth && strings.HasPrefix(string(row.Prefix), string(parent)) {
				tree = append(tree, row)
				if branch(row.Prefix, depth+1); depth == 1 {
					rest = rest.Less(row.Tally)
				}
			}
		}
	}
	branch("", 1)
	return tree, rest
}
