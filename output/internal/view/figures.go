// Package view works out, once, what several formats show: the wording of
// figures, the rows that are worth listing, and the shapes of charts.
package view

import (
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

// Style has the fields of output.Style, which documents them.
type Style struct {
	Color  bool
	Rows   int
	All    bool
	Labels []string
	Table  string
}

// Memory marks a rough figure with a tilde.
func Memory(bytes int64, rough bool) string {
	if rough {
		return "~" + units.Size(bytes)
	}
	return units.Size(bytes)
}

// Bounded marks a figure that may have missed something with a plus.
func Bounded(bytes int64, bound analyze.RowError, rough bool) string {
	if bound.Error > 0 && !bound.Folded {
		return "+" + Memory(bytes, rough)
	}
	return Memory(bytes, rough)
}

// Optional formats a figure, or leaves its cell empty if it is absent.
func Optional(figure int64, format func(int64) string) string {
	if figure == summary.Absent {
		return ""
	}
	return format(figure)
}

// SignedSize writes a change of size.
func SignedSize(bytes int64) string {
	switch {
	case bytes > 0:
		return "+" + units.Size(bytes)
	case bytes < 0:
		return "-" + units.Size(-bytes)
	}
	return units.Size(0)
}

// CountChange writes a count before and after, or once if it is the same.
func CountChange(before, after int64) string {
	if before == after {
		return units.Count(after)
	}
	return units.Count(before) + " → " + units.Count(after)
}

// Minute writes a time to the minute, or nothing if it is unknown.
func Minute(at summary.Time) string {
	if at == 0 {
		return ""
	}
	return units.TimeAs("2006-01-02 15:04 UTC", int64(at))
}

// Allocated writes what is really allocated, or nothing if MEMORY USAGE is near enough.
func Allocated(memory, allocated int64) string {
	if !wording.FarApart(memory, allocated) {
		return ""
	}
	return units.Size(allocated)
}

// AllocatedSuffix is [Allocated] as words to follow the memory.
func AllocatedSuffix(memory, allocated int64) string {
	if size := Allocated(memory, allocated); size != "" {
		return " (" + size + " allocated)"
	}
	return ""
}

// Known formats a figure, or returns "" if it is unknown.
func Known(figure *int64, format func(int64) string) string {
	if figure == nil {
		return ""
	}
	return format(*figure)
}

// CountFindings writes counts by severity, such as "6 warnings and 1 notice", with any adjective ahead of each noun.
func CountFindings(counts map[string]int64, adjective string) string {
	var parts []string
	for _, severity := range []string{finding.Warning, finding.Notice} {
		if counts[severity] > 0 {
			parts = append(parts, units.Of(counts[severity], adjective+severity))
		}
	}
	return strings.Join(parts, " and ")
}

// Slot writes the number of a slot, which has no commas.
func Slot(slot int64) string { return strconv.FormatInt(slot, 10) }
