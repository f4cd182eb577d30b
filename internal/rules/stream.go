package rules

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
)

const backlogEntries = 1000

var streamBacklog = rule{
	name:  StreamBacklog,
	reach: func(*Tester) thresholds { return thresholds{extra: true} },
	test: func(t *Tester, k *summary.Key) {
		if waiting := k.Extra.Backlog.Pending + max(k.Extra.Backlog.Lag, 0); waiting >= backlogEntries {
			t.flag(k, waiting)
		}
	},
	word: func(j *judge, f *finding.Finding, g group) {
		backlog := g.Worst.Details().Backlog
		waiting := units.Of(backlog.Pending, "entry") + " pending"
		if backlog.Pending == 0 {
			waiting = "up to " + units.Of(backlog.Lag, "entry") + " unread"
		} else if backlog.Lag > 0 {
			waiting += " and up to " + units.Count(backlog.Lag) + " unread"
		}
		f.Severity = finding.Warning
		f.Message = g.say(fmt.Sprintf("has %s in %s", waiting, units.Of(backlog.Groups, "consumer group")), "have a backlog", "the worst,")
		claim := "XCLAIM"
		if hasRedis(j.sourceOf(&g.Worst), 6, 2) {
			claim = "XAUTOCLAIM"
		}
		f.Advice = "Check that its consumers run and XACK. Hand stuck entries on with " + claim + ". " +
			"Destroying a group forgets what it had yet to process, so do that only if nobody will read it again."
		f.Command = j.command(&g.Worst, 0)
	},
}

// trimAdvice never trims what a group has yet to read or acknowledge.
func (j *judge) trimAdvice(g group) string {
	const deletes = "Trimming deletes entries for good, so do it only if nobody reads the stream's history"
	switch backlog := g.Worst.Details().Backlog; {
	case backlog.Pending > 0 || backlog.Groups > 0 && backlog.Lag != 0 || g.family.Flagged(StreamBacklog) != nil:
		return "Its consumer groups may not have finished with its entries, so remove none until they have caught up."
	case backlog.Groups == 0 && g.Keys == 1:
		return deletes + ", and its readers are up to date: XTRIM it, and cap it with XADD MAXLEN ~."
	case hasRedis(j.sourceOf(&g.Worst), 6, 2):
		return deletes + ": XTRIM MINID up to the oldest entry that any group has pending or unread."
	}
	return deletes + ", and XINFO GROUPS shows nothing pending or unread."
}
