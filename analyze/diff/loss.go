package diff

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/signs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/parser"
)

// RuleLostKeys is the rule of a [Diff]'s finding that a family lost most of its keys before they were due.
// It goes by how many keys there are, not which, so keys that others have replaced are no loss.
const RuleLostKeys = "lost-keys"

const (
	fewestLost = 50
	fewestGone = 20 // of a family that has none left
	// Fewer keys count if all are gone, and they held this many bytes and 1% of the memory.
	leastGoneMemory = 64 << 10
)

// A Loss says that a family has far fewer keys than its deadlines explain.
type Loss struct {
	NotDue   int64  `json:"not_due"` // keys of the old side that were sure to outlast the new one's save
	Keys     int64  `json:"keys"`    // the fewest of those that must be gone
	Severity string `json:"severity"`
	MayDrain bool   `json:"may_drain,omitempty"` // it looks like work in hand, which is deleted when done
}

func isWork(role content.Role) bool {
	return role == content.Queue || role == content.Schedule || role == content.Job || role == content.Lock
}

// A lossFinder applies RuleLostKeys to each family.
type lossFinder struct {
	before, after *side
	knowsExpired  bool // which of the newer side's families hold keys that were due at its save
}

// unknown says why the rule cannot be applied to every family, or returns "".
func (f *lossFinder) unknown() string {
	switch was, is := f.before.SavedAt(), f.after.SavedAt(); {
	case !f.before.whole || !f.after.whole:
		return "a side is damaged"
	case is != 0 && was > is:
		return "the older side was saved after the newer"
	case f.before.Totals.Keys == f.before.Totals.WithoutTTL:
		return ""
	case f.elapsed() == growth.Unbounded:
		return "a dump does not record when it was saved"
	case !f.before.KnowsTimeLeft():
		return "the older report was saved by a release that did not keep each family's deadlines"
	}
	return ""
}

// elapsed returns the most seconds that lie between a dump of one side and a dump of the other.
func (f *lossFinder) elapsed() (seconds int64) {
	for _, was := range f.before.Sources {
		if was.SavedAt == 0 {
			return growth.Unbounded
		}
	}
	oldest := f.before.SavedAt()
	for _, is := range f.after.Sources {
		if is.SavedAt == 0 {
			return growth.Unbounded
		}
		seconds = max(seconds, int64(is.SavedAt-oldest)+1)
	}
	return seconds
}

// expired returns the keys of a family that the newer side holds, but that a restore would drop.
func (f *lossFinder) expired(name string) (keys int64) {
	if family := f.after.byName[name]; family != nil && f.knowsExpired {
		keys = family.Stats.Keys - family.Stats.WithoutTTL.Keys
		for _, live := range family.Stats.TimeLeft {
			keys -= live
		}
	}
	return keys
}

// find returns what a family has lost, or nil.
func (f *lossFinder) find(name string, elapsed int64) *Loss {
	family := f.before.byName[name]
	if family == nil || !f.before.whole || !f.after.whole || elapsed == 0 {
		return nil
	}
	was := &family.Stats
	// What a side may have missed of the family is taken to be keys of its usual size.
	mostKeys := func(s *side) int64 {
		is, _ := s.family(name)
		return is.Keys + min(is.missed/max(was.Memory/was.Keys, 1)+int64(arith.OneIf(is.missed > 0)), s.Totals.Keys)
	}
	notDue, left := was.WithoutTTL.Keys+was.TimeLeft.Outlasting(elapsed), mostKeys(f.after)-f.expired(name)

	lost, large := notDue-left, was.Memory >= leastGoneMemory && arith.AtLeast(was.Memory, f.before.Totals.Memory, 1)
	enough := lost >= fewestLost || left == 0 && (lost >= fewestGone || large && notDue == was.Keys)
	if !enough || lost <= left || !arith.AtLeast(lost, was.Keys, 10) {
		return nil
	}
	loss := &Loss{NotDue: notDue, Keys: lost, Severity: finding.Notice}
	loss.MayDrain = isWork(f.before.describer().Of(was).Role) || signs.NamesWork(name) || was.Keys < fewestGone && was.Types[parser.TypeList] == was.Keys
	// A few keys with names of their own may just have been renamed.
	if !loss.MayDrain && lost >= fewestGone && arith.AtLeast(lost, notDue, 90) {
		loss.Severity = finding.Warning
	}
	return loss
}

func lossFinding(row *PatternChange) finding.Finding {
	loss, was, name := row.Loss, *row.KeysBefore, wording.Mention(row.Pattern)
	f := finding.Finding{
		Rule: RuleLostKeys, Severity: loss.Severity, Subject: row.Pattern, Tally: summary.Tally{Keys: loss.Keys, Memory: *row.MemoryBefore / was * loss.Keys},
		Advice: "Unless that was meant, look for a flush, a cleanup script or eviction, and keep the older backup: it still holds them.",
	}
	f.Stake = f.Memory
	switch {
	case was == 1:
		f.Message = fmt.Sprintf("%s (%s) is gone, and was not due to expire", name, units.Size(f.Memory))
	case loss.Keys == was:
		f.Message = fmt.Sprintf("%s has lost all its %s, and none was due to expire", name, units.Of(was, "key"))
	default:
		f.Message = fmt.Sprintf("%s has lost at least %s of its %s before they were due", name, units.Count(loss.Keys), units.Of(was, "key"))
	}
	if loss.MayDrain {
		f.Advice = "A queue that has been worked off looks the same. " + f.Advice
	}
	return f
}
