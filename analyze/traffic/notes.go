package traffic

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

// notes says what was left out of the result, and how far off its figures may be.
func (r *Result) notes(dumpFilter string) []string {
	notes := wording.Notes{}
	if r.Log != nil {
		notes = append(notes, r.logNotes()...)
	}
	lines, bounds := &r.Lines, &r.Bounds
	notes.AddIf(lines.Unreadable > 0, "%s.", wording.UnreadableLines(lines.Unreadable, lines.FirstUnreadable))
	notes.AddIf(lines.Cut > 0, "Left out %s cut short at the end of a capture.", units.Of(lines.Cut, "line"))
	notes.AddIf(lines.Unknown > 0, "The keys of %s are not counted, because the commands are unknown: renamed, or of an uncommon module.",
		units.Of(lines.Unknown, "call"))
	notes.AddIf(r.Captures > 1 && r.Log == nil, "This is %s. Rates are over the time that they cover, and a peak is found within one of them.",
		units.Of(r.Captures, "capture"))
	notes.AddIf(dumpFilter != "", "Only keys of the dumps that pass %s are listed. Families count the others too.", dumpFilter)
	notes.AddIf(r.Seconds < 1 && r.Log == nil, "The capture is under a second long, which is too short for rates. Its peaks are plain counts.")
	notes.AddIf(r.HotKeys > int64(len(r.Findings)), "%s are hot, of which the findings name %d.", units.Of(r.HotKeys, "key"), len(r.Findings))
	notes.AddIf(slices.ContainsFunc(r.Keys, func(k Key) bool { return k.Absent }),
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
		notes.AddIf(list.bound > 0, "There were too many %s to count exactly. Each, listed or not, may have up to %s more.",
			list.name, units.Of(list.bound, list.unit))
	}
	notes.AddIf(bounds.ConnectionCalls > 0, "There were too many connections to count them all. Those of up to %s may be left out.",
		units.Of(bounds.ConnectionCalls, "call"))
	return notes
}

func (r *Result) logNotes() (notes wording.Notes) {
	log := r.Log
	if log.Cut != nil {
		notes.Add(fmt.Sprintf("The log is cut short, as a crash leaves it. Its last whole command or transaction ends at position %d, and %s follow.",
			log.Cut.Position, units.Size(log.Cut.Bytes)))
	}
	notes.AddIf(log.Untimed > 0 && r.From == 0, "The log has no timestamps, so there are no times or rates. From Redis 7, aof-timestamp-enabled adds them.")
	notes.AddIf(log.Untimed > int64(r.Peak) && r.From != 0, "The log has no timestamps for its first %s, so there are no mean rates.", units.Of(log.Untimed, "command"))
	notes.AddIf(log.Scripts > 0, "The keys of %s that are logged as EVAL or EVALSHA are not counted, nor what those deleted.", units.Of(log.Scripts, "script call"))
	notes.AddIf(log.Events > int64(len(r.Events)), "Of %s, the latest flushes and the largest bursts are listed.", units.Of(log.Events, "event"))
	notes.AddIf(log.Expired > 0, "Deletes of %s that had just expired are counted as writes, and in no burst.", units.Of(log.Expired, "key"))
	notes.AddIf(slices.ContainsFunc(r.Events, func(e Event) bool { return e.Keys != nil && e.ByClient < *e.Keys }),
		"A server logs each key that it evicts or expires as a DEL or UNLINK of one key, just as a client may send it.")
	return notes
}
