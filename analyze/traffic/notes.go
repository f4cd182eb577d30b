package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/units"
)

// notes says what was left out of the result, and how far off its figures may be.
func (r *Result) notes(dumpFilter string) []string {
	notes := []string{}
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	lines, bounds := &r.Lines, &r.Bounds
	add(lines.Unreadable > 0, "%s.", lines.DescribeUnreadable())
	add(lines.Cut > 0, "Left out %s cut short at the end of a capture.", units.Of(lines.Cut, "line"))
	add(lines.Unknown > 0, "The keys of %s are not counted, because the commands are unknown: those of modules, or renamed.",
		units.Of(lines.Unknown, "call"))
	add(r.Captures > 1, "This is %s. Rates are over the time that they cover, and a peak is found within one of them.",
		units.Of(r.Captures, "capture"))
	add(dumpFilter != "", "Only keys of the dumps that pass %s are listed. Families count the others too.", dumpFilter)
	add(r.Seconds < 1, "The capture is under a second long, which is too short for rates. Its peaks are plain counts.")
	add(r.HotKeys > int64(len(r.Findings)), "%s are hot, of which the findings name %d.", units.Of(r.HotKeys, "key"), len(r.Findings))
	add(slices.ContainsFunc(r.Keys, func(k Key) bool { return k.Absent }),
		"An absent key is in no dump: it is a miss, or it did not exist at the save.")
	for _, list := range []struct {
		name  string
		bound int64
		unit  string
	}{
		{"keys", bounds.KeyHits, "hit"},
		{"families", bounds.FamilyHits, "hit"},
		{"clients", bounds.ClientCalls, "call"},
		{"unknown commands", bounds.UnknownCalls, "call"},
		{"keys taken whole", bounds.WholeValueCalls, "call"},
	} {
		add(list.bound > 0, "There were too many %s to count exactly. Each, listed or not, may have up to %s more.",
			list.name, units.Of(list.bound, list.unit))
	}
	add(bounds.ConnectionCalls > 0, "There were too many connections to count them all. Those of up to %s may be left out.",
		units.Of(bounds.ConnectionCalls, "call"))
	return notes
}

// DescribeUnreadable says how many lines could not be read, and where the first are.
func (l *Lines) DescribeUnreadable() string {
	var numbers []string
	for _, line := range l.FirstUnreadable {
		numbers = append(numbers, fmt.Sprint(line))
	}
	if l.Unreadable > int64(len(numbers)) {
		numbers = append(numbers, "…")
	}
	return fmt.Sprintf("%s could not be read (line %s)", units.Of(l.Unreadable, "line"), strings.Join(numbers, ", "))
}
