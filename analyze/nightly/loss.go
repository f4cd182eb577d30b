package nightly

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// What a loss is measured in.
const (
	inKeys   = "keys"
	inMemory = "memory"
	inDumps  = "dumps"
)

// A loss stays open until its figure is back, or it is accepted.
type loss struct {
	Alarm    string
	Of       string        // the id of its level
	Family   keyname.Bytes `json:",omitempty"` // none for the whole backup
	Missing  []string      `json:",omitempty"` // the names of dumps
	Scope    scope
	Measure  string
	Usual    int64
	MendedAt int64
	Now      int64
	Worst    int64        // Now, when it was first reported or had halved again
	Since    summary.Time // the first snapshot that showed it
	Before   summary.Time // the last that had all that was usual
	Memory   int64        // about how much is missing
}

// id changes when a loss gets much worse, so that it is reported as new.
func (l *loss) id() string { return hashOf(l.Alarm, l.Of, l.Since, l.Worst) }

// comparable reports whether a night under some flags can show that the loss is mended.
func (l *loss) comparable(tonight scope) bool {
	switch {
	case l.Measure == inDumps:
		return true
	case l.Family != "":
		return l.Scope.Naming == tonight.Naming
	}
	return l.Scope.Filter == tonight.Filter
}

// update takes tonight's figure, and reports whether the loss is mended.
func (l *loss) update(now int64) (mended bool) {
	if l.Now = now; 2*now < l.Worst {
		l.Worst = now
	}
	return now >= l.MendedAt
}

func (l *loss) alarm(tonight scope) Alarm {
	name, fall := wording.Mention(l.Family), units.Percent(l.Usual-l.Now, l.Usual)
	var message string
	switch {
	case l.Measure == inDumps:
		message = fmt.Sprintf("only %d of %d dumps are left", l.Now, l.Usual)
		if len(l.Missing) > 0 {
			message += "; missing: " + strings.Join(l.Missing, ", ")
		}
	case l.Alarm == check.LimitMaxShrink:
		message = fmt.Sprintf("memory shrank %s, from %s to %s", fall, units.Size(l.Usual), units.Size(l.Now))
	case l.Family == "":
		message = fmt.Sprintf("keys without a TTL are down %s over all families, from %s to %s", fall, units.Count(l.Usual), units.Count(l.Now))
	case l.Measure == inMemory && l.Now == 0:
		message = fmt.Sprintf("%s is gone; it held %s", name, units.Size(l.Usual))
	case l.Measure == inMemory:
		message = fmt.Sprintf("%s has lost %s of its data: %s is left of %s", name, fall, units.Size(l.Now), units.Size(l.Usual))
	case l.Now == 0:
		message = fmt.Sprintf("%s is gone; it had %s", name, units.Of(l.Usual, "key"))
	default:
		message = fmt.Sprintf("%s has lost %s of its keys: %s left of %s", name, fall, units.Count(l.Now), units.Count(l.Usual))
	}
	if !l.comparable(tonight) {
		message += " (seen under other flags, so tonight cannot show it mended)"
	}
	subject := keyname.Text(l.Family)
	if subject == "" {
		subject = wholeBackup
	}
	return Alarm{Alarm: l.Alarm, Subject: subject, Message: message, Loss: true, Since: l.Since, LastGood: l.Before, id: l.id()}
}

// distinctDumps leaves out second copies of a shard.
func distinctDumps(n *snapshot) []aggregate.SourceSummary {
	copies := aggregate.Copies(n.Sources)
	var dumps []aggregate.SourceSummary
	for i := range n.Sources {
		if !slices.ContainsFunc(copies, func(c aggregate.Copy) bool { return c.SourceSummary == &n.Sources[i] }) {
			dumps = append(dumps, n.Sources[i])
		}
	}
	return dumps
}

// lostShard returns the loss of dumps since last night, or nil. Resharding, unlike that, keeps the keys.
func lostShard(last, tonight *snapshot) *loss {
	was, is := distinctDumps(last), distinctDumps(tonight)
	if len(is) >= len(was) {
		return nil
	}
	l := &loss{Alarm: AlarmLostShard, Of: inDumps, Measure: inDumps, Usual: int64(len(was)), MendedAt: int64(len(was)), Now: int64(len(is))}
	fall, smallest := int64(0), was[0].KeysRead
	for _, dump := range was {
		fall, smallest = fall+dump.KeysRead, min(smallest, dump.KeysRead)
		if !slices.ContainsFunc(is, func(other aggregate.SourceSummary) bool { return other.Name == dump.Name }) {
			l.Missing = append(l.Missing, wording.Mention(dump.Name))
		}
	}
	for _, dump := range is {
		fall -= dump.KeysRead
	}
	if 2*fall <= smallest {
		return nil
	}
	if len(l.Missing) != len(was)-len(is) || len(l.Missing) > 5 { // the names change every night, or are too many to list
		l.Missing = nil
	}
	return l
}
