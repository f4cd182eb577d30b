package nightly

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/internal/signs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// The alarms that are not limits of a check.
const (
	AlarmDamaged    = "damaged"
	AlarmLostShard  = "lost-shard"
	AlarmLostKeys   = diff.RuleLostKeys
	AlarmStaleShard = "stale-shard"
	AlarmFull       = "full-within"
	AlarmGrowth     = check.LimitMaxGrowth
)

var ownAlarms = []string{AlarmLostShard, AlarmLostKeys, AlarmStaleShard, AlarmFull, AlarmGrowth}

const wholeBackup = "total"

// An Alarm is one thing that is wrong tonight.
type Alarm struct {
	Alarm   string       `json:"alarm"`   // one of the constants, or a limit of the check
	Subject keyname.Text `json:"subject"` // a family, key, dump or owner, or "total"
	Message string       `json:"message"` // with names escaped for a terminal
	New     bool         `json:"new"`     // the run before did not raise it
	Since   summary.Time `json:"since,omitempty"`
	// Loss says that it stands until the data is back, or Options.AcceptLoss is given.
	Loss     bool         `json:"loss,omitempty"`
	LastGood summary.Time `json:"last_good,omitempty"` // the last backup that had the data

	id string
}

// SpoilsBackup reports whether the alarm puts a restore in doubt, as a big key or growth does not.
func (a *Alarm) SpoilsBackup() bool {
	return a.Loss || slices.Contains([]string{
		AlarmDamaged, AlarmStaleShard, check.LimitExpectSources, check.LimitMinKeys, check.LimitMaxAge, check.LimitUnverified,
		check.LimitTarget, rules.MissingSlots, rules.DoubleCount,
	}, a.Alarm)
}

// rank puts damage first, a lost shard before the losses that it explains, and all that spoils the backup before the rest.
func (a *Alarm) rank() int {
	switch {
	case a.Alarm == AlarmDamaged:
		return 0
	case a.Alarm == AlarmLostShard:
		return 1
	case a.SpoilsBackup():
		return 2
	}
	return 3
}

func newAlarm(alarm, subject, format string, args ...any) Alarm {
	return Alarm{Alarm: alarm, Subject: keyname.Text(subject), Message: fmt.Sprintf(format, args...), id: hashOf(alarm, keyname.Bytes(subject))}
}

func damageAlarms(s *analyze.Summary) (alarms []Alarm) {
	for _, source := range s.Sources {
		if source.Error != "" {
			alarms = append(alarms, newAlarm(AlarmDamaged, source.Name, "%s: %s", keyname.Display(source.Name), keyname.Printable(source.Error)))
		}
	}
	return alarms
}

func breachAlarms(c *check.Check) (alarms []Alarm) {
	seen := map[string]int{}
	for _, limit := range c.Limits {
		unlisted := limit.Breaches
		for _, breach := range c.Breaches {
			if breach.Limit != limit.Limit {
				continue
			}
			alarm, name := newAlarm(limit.Limit, string(breach.Subject), "%s", breach.Message), string(breach.Subject)
			// The name of a dump may hold its date, and a made-up name its rank. Those are told apart by counting.
			if slices.ContainsFunc(c.Sources, func(source summary.Source) bool { return source.Name == name }) {
				name = ""
			} else if c.Redacted {
				name = aggregate.WithoutSerial(name)
			}
			id := hashOf(limit.Limit, breach.Rule, keyname.Bytes(name))
			alarm.id = hashOf(id, seen[id])
			alarms, unlisted, seen[id] = append(alarms, alarm), unlisted-1, seen[id]+1
		}
		if unlisted > 0 {
			alarms = append(alarms, newAlarm(limit.Limit, summary.OtherRow, "%s more, which are too many to follow one by one", units.Count(unlisted)))
		}
	}
	return alarms
}

// ruleAlarms name the families that have begun to lose their TTLs, if Limits.FailOn asks for that.
func (w *watch) ruleAlarms() (alarms []Alarm) {
	if !w.Limits.FailsOn(diff.RuleLosingTTL, finding.Warning) {
		return nil
	}
	for _, g := range w.families {
		if message := signs.LosingTTL(g.Name, g.before.Keys, g.before.Lasting, g.now.Keys, g.now.Lasting); message != "" && !globs.Cover(w.Limits.Allow, g.Name) {
			alarms = append(alarms, newAlarm(check.LimitFailOn, g.Name, "%s: %s", diff.RuleLosingTTL, message))
		}
	}
	return alarms
}

// staleAlarms name the dumps that the others have left behind, unless they are past Limits.MaxAge too.
func (w *watch) staleAlarms(t *trend.Trend, c *check.Check) (alarms []Alarm) {
	for _, dump := range w.tonight.Sources {
		behind := int64(w.tonight.At - dump.SavedAt)
		repeated := w.last.hasDump(&dump) && (behind > 12*units.Hour || slices.Contains(t.Stale, trend.StaleShard{Name: dump.Name, SavedAt: dump.SavedAt}))
		tooOld := slices.ContainsFunc(c.Breaches, func(b check.Breach) bool { return b.Limit == check.LimitMaxAge && string(b.Subject) == dump.Name })
		if dump.SavedAt != 0 && behind > 0 && (repeated || behind > 20*units.Hour) && !tooOld {
			alarm := newAlarm(AlarmStaleShard, dump.Name, "%s is from %s, %s before the newest dump", wording.Mention(dump.Name), units.Time(int64(dump.SavedAt)), units.Span(behind))
			alarm.id = hashOf(AlarmStaleShard, len(alarms))
			alarms = append(alarms, alarm)
		}
	}
	return alarms
}

// growthAlarms hold tonight's memory against the most of the last week, so that a weekly peak is no growth.
func (w *watch) growthAlarms(earlier []*snapshot) []Alarm {
	const suddenPercent, doubled = 25, 100
	recent := slices.DeleteFunc(slices.Clone(earlier), func(n *snapshot) bool {
		return n.Scope.Sizing != w.tonight.Scope.Sizing || w.last.At-n.At > week+units.Day/2
	})
	if len(recent) == 0 {
		return nil
	}
	most := func(figure func(*snapshot) int64) int64 {
		return figure(slices.MaxFunc(recent, func(a, b *snapshot) int { return cmp.Compare(figure(a), figure(b)) }))
	}
	all := func(n *snapshot) int64 { return n.Totals.Memory }
	grew := func(figure func(*snapshot) int64, percent float64, least int64) bool {
		return float64(figure(w.tonight)-most(figure)-w.regained) > max(float64(most(all))*percent/100, float64(least))
	}
	// A backlog comes and goes. Until a week is known, so may all keys with a TTL.
	settled := func(n *snapshot) int64 { return n.Totals.Memory - n.WorkMemory }
	if w.tonight.At-recent[0].At < week-units.Day/2 {
		settled = func(n *snapshot) int64 { return n.LastingMemory }
	}
	limit := w.Limits.MaxGrowth
	if !(limit > 0 && grew(all, limit, 0) || w.SuddenGrowth && (grew(all, doubled, leastMemory) || grew(settled, suddenPercent, leastMemory) && grew(all, 0, 0))) {
		return nil
	}
	alarm := newAlarm(AlarmGrowth, wholeBackup, "memory grew to %s, from at most %s in the last week", units.Size(all(w.tonight)), units.Size(most(all)))
	gain := func(g *group) int64 { return g.now.Memory - g.before.Memory }
	if w.compares(aFamily) && len(w.families) > 0 {
		g := slices.MaxFunc(w.families, func(a, b *group) int { return cmp.Compare(gain(a), gain(b)) })
		if gain(g) > 0 && arith.AtLeast(gain(g), all(w.tonight)-all(w.last), 25) {
			alarm.Message += fmt.Sprintf("; %s gained %s", wording.Mention(g.Name), units.Size(gain(g)))
		}
	}
	alarm.id = hashOf(AlarmGrowth, w.tonight.ID) // each night's growth is news
	return []Alarm{alarm}
}

func (n *Night) fullAlarms(options *Options) []Alarm {
	if options.FullWithin == 0 || !n.IsFull() && !n.Trend.FullWithin(options.FullWithin) {
		return nil
	}
	alarm := newAlarm(AlarmFull, wholeBackup, "memory is full: %s is used of %s", units.Size(n.Used), units.Size(n.MaxMemory))
	if s := n.Trend.Shard; n.IsFull() && n.Used < n.MaxMemory {
		alarm.Message = n.Trend.Message
	} else if !n.IsFull() {
		alarm.Message = fmt.Sprintf("memory runs out on %s, in %s: %s uses %s of %s and gains %s a day", units.Date(s.FullAt), units.Of(*n.DaysUntilFull, "day"),
			wording.Mention(s.Name), units.Size(s.Bytes), units.Size(n.MaxMemory), units.Size(s.BytesPerDay))
	}
	alarm.id = hashOf(AlarmFull, n.IsFull())
	return []Alarm{alarm}
}

func (h *History) raisedSince(id string) (since summary.Time, standing bool) {
	at, found := slices.BinarySearchFunc(h.stored.Raised, id, func(r raised, id string) int { return cmp.Compare(r.ID, id) })
	if !found {
		return 0, false
	}
	return h.stored.Raised[at].Since, true
}

// raise marks the alarms that are new and puts them first. A damaged night shows too little to end any.
func (h *History) raise(n *Night) {
	var all []raised
	if !n.Complete {
		all = slices.Clone(h.stored.Raised)
	}
	for i := range n.Alarms {
		alarm := &n.Alarms[i]
		since, standing := h.raisedSince(alarm.id)
		if !standing {
			since = n.SavedAt
		}
		alarm.New, alarm.Since, all = !standing, cmp.Or(alarm.Since, since), append(all, raised{alarm.id, since})
	}
	slices.SortFunc(all, func(a, b raised) int { return cmp.Compare(a.ID, b.ID) })
	h.stored.Raised = slices.Compact(all)
	slices.SortStableFunc(n.Alarms, func(a, b Alarm) int { return cmp.Or(arith.OneIf(b.New)-arith.OneIf(a.New), a.rank()-b.rank()) })
}
