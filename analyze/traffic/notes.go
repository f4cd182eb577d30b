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
	if r.Log != nil {
		r.logNotes(add)
	}
	lines, bounds := &r.Lines, &r.Bounds
	add(lines.Unreadable > 0, "%s.", lines.DescribeUnreadable())
	add(lines.Cut > 0, "Left out %s cut short at the end of a capture.", units.Of(lines.Cut, "line"))
	add(lines.Unknown > 0, "The keys of %s are not counted, because the commands are unknown: renamed, or of an uncommon module.",
		units.Of(lines.Unknown, "call"))
	add(r.Captures > 1 && r.Log == nil, "This is %s. Rates are over the time that they cover, and a peak is found within one of them.",
		units.Of(r.Captures, "capture"))
	add(dumpFilter != "", "Only keys of the dumps that pass %s are listed. Families count the others too.", dumpFilter)
	add(r.Seconds < 1 && r.Log == nil, "The capture is under a second long, which is too short for rates. Its peaks are plain counts.")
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

func (r *Result) logNotes(add func(applies bool, format string, args ...any)) {
	log := r.Log
	if log.Cut != nil {
		add(true, "The log is cut short, as a crash leaves it. Its last whole command or transaction ends at position %d, and %s follow.",
			log.Cut.Position, units.Size(log.Cut.Bytes))
	}
	add(log.Untimed > 0 && r.From == 0, "The log has no timestamps, so there are no times or rates. From Redis 7, aof-timestamp-enabled adds them.")
	add(log.Untimed > int64(r.Peak) && r.From != 0, "The log has no timestamps for its first %s, so there are no mean rates.", units.Of(log.Untimed, "command"))
	add(log.Scripts > 0, "The keys of %s that are logged as EVAL or EVALSHA are not counted, nor what those deleted.", units.Of(log.Scripts, "script call"))
	add(log.Events > int64(len(r.Events)), "Of %s, the latest flushes and the largest bursts are listed.", units.Of(log.Events, "event"))
	add(log.Expired > 0, "Deletes of %s that had just expired are counted as writes, and in no burst.", units.Of(log.Expired, "key"))
	add(slices.ContainsFunc(r.Events, func(e Event) bool { return e.Keys != nil && e.ByClient < *e.Keys }),
		"A server logs each key that it evicts or expires as a DEL or UNLINK of one key, just as a client may send it.")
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
