package nightly

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A subject is something that is watched for loss.
type subject struct {
	Type subjectType
	Name string
}

type subjectType uint8

const (
	aFamily subjectType = iota
	aPrefix
	anOwner
	aDatabase
	allKeys // without a TTL
	allMemory
	allDumps
)

func (t subjectType) namedAfterKeys() bool { return t <= anOwner }

// A measure is what a loss is counted in.
type measure uint8

const (
	inKeys measure = iota
	inLastingKeys
	inMemory
	inDumps
	inFilledDumps
)

// A loss stays open until its figure is back, or it is accepted.
type loss struct {
	ID       string
	Type     subjectType
	Name     string
	Dumps    []string // that are missing or empty
	Scope    string   // that a night must have to show it mended
	Redacted bool

	Measure  measure
	Usual    int64
	MendedAt int64
	Now      int64
	AtMost   bool         // Now is a bound
	Worst    int64        // Now, when it was first reported or had halved again
	Since    summary.Time // the first snapshot that showed it
	Before   summary.Time // the last that had all that was usual
	Memory   int64        // about how much is missing
}

// id changes when a loss gets much worse, so that it is reported as new.
func (l *loss) id() string { return fmt.Sprint(l.ID, "-", l.Worst) }

// update takes tonight's figure, and reports whether the loss is mended.
func (l *loss) update(now int64) (mended bool) {
	if l.Now = now; 2*now < l.Worst || l.Type == allDumps && now < l.Worst {
		l.Worst, l.Dumps = now, nil
	}
	return now >= l.MendedAt
}

func (l *loss) alarm() Alarm {
	a := Alarm{Alarm: AlarmLostKeys, Subject: wholeBackup, Loss: true, Since: l.Since, LastGood: l.Before, id: l.id()}
	fall := units.Percent(l.Usual-l.Now, l.Usual)
	switch l.Type {
	case allDumps:
		a.Alarm, a.Message = AlarmLostShard, fmt.Sprintf("only %d of %d dumps are left", l.Now, l.Usual)
		names := "; missing: "
		if l.Measure == inFilledDumps {
			a.Message, names = fmt.Sprintf("only %d of %d dumps still have their keys", l.Now, l.Usual), "; nearly empty: "
		}
		if len(l.Dumps) > 0 {
			a.Message += names + strings.Join(l.Dumps, ", ")
		}
	case allMemory:
		a.Alarm, a.Message = check.LimitMaxShrink, fmt.Sprintf("memory shrank %s, from %s to %s", fall, units.Size(l.Usual), units.Size(l.Now))
	case allKeys:
		a.Message = fmt.Sprintf("keys without a TTL are down %s over all families, from %s to %s", fall, units.Count(l.Usual), units.Count(l.Now))
	case aDatabase:
		a.Subject, a.Message = keyname.Text(l.Name), l.Name+" "+l.describe(fall)
	default:
		noun := map[subjectType]string{anOwner: "owner ", aPrefix: "prefix "}[l.Type]
		a.Subject, a.Message = keyname.Text(l.Name), noun+wording.Mention(l.Name)+" "+l.describe(fall)
	}
	return a
}

func (l *loss) describe(fall string) string {
	left := units.Count(l.Now)
	if l.AtMost {
		left = "at most " + left
	}
	switch {
	case l.Measure == inMemory && l.Now == 0:
		return "is gone; it held " + units.Size(l.Usual)
	case l.Measure == inMemory:
		return fmt.Sprintf("has lost %s of its data: %s is left of %s", fall, units.Size(l.Now), units.Size(l.Usual))
	case l.Measure == inLastingKeys && l.Now == 0:
		return fmt.Sprintf("has no keys without a TTL left; it had %s", units.Count(l.Usual))
	case l.Measure == inLastingKeys:
		return fmt.Sprintf("has lost %s of its keys without a TTL: %s left of %s", fall, left, units.Count(l.Usual))
	case l.Now == 0:
		return fmt.Sprintf("is gone; it had %s and %s", units.Of(l.Usual, "key"), units.Size(l.Memory))
	}
	return fmt.Sprintf("has lost %s of its keys: %s left of %s", fall, left, units.Count(l.Usual))
}
