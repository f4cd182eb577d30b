package nightly

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/units"
)

// Options say what a night is watched for. Start from [DefaultOptions].
type Options struct {
	// Limits are those of the check. MaxGrowth, MaxShrink and the rules that need a baseline are applied against the history.
	Limits check.Limits
	// Filter is the one that the dumps were read with, since a redacted summary hides it.
	Filter       summary.Filter
	SuddenGrowth bool          // raise an alarm for growth that is out of the ordinary
	MaxMemory    int64         // of each shard; 0 for that of the summary's configuration
	FullWithin   time.Duration // raise an alarm if memory runs out so soon; 0 for never
	AcceptLoss   bool          // end the losses that an earlier run has reported
	Now          time.Time     // stands in for the time of dumps that record none
}

// DefaultOptions returns the options that the command uses when given no flags.
func DefaultOptions() Options {
	return Options{Limits: check.DefaultLimits(), SuddenGrowth: true, FullWithin: 2 * week * time.Second}
}

// CheckLimits returns the limits for the [check.Checker], which are those that need no earlier night.
func (o *Options) CheckLimits() check.Limits {
	limits := o.Limits
	limits.MaxGrowth, limits.MaxShrink = 0, 0
	limits.FailOn = slices.DeleteFunc(slices.Clone(limits.FailOn), func(rule string) bool {
		return (&check.Limits{FailOn: []string{rule}}).NeedsBaseline() != ""
	})
	return limits
}

// A Night is the verdict on one backup, with the answers that follow from it.
type Night struct {
	OK       bool         `json:"ok"` // complete, and without an alarm
	Complete bool         `json:"complete"`
	SavedAt  summary.Time `json:"saved_at,omitempty"` // of the newest dump
	// LastWhole is the time of the last whole backup, if this one is not.
	LastWhole summary.Time `json:"last_whole,omitempty"`
	Alarms    []Alarm      `json:"alarms"` // the new ones first, and the gravest of each
	Accepted  []Alarm      `json:"accepted,omitempty"`
	Notes     []string     `json:"notes"`
	Check     *check.Check `json:"check"`
	// Hints say how to end the alarms, and Page where the details are. Both are for the caller to set.
	Hints []string `json:"-"`
	Page  string   `json:"-"`

	// What follows is unknown unless Complete.
	Used      int64 `json:"used,omitempty"` // of maxmemory, by the fullest shard
	MaxMemory int64 `json:"maxmemory,omitempty"`
	// DaysUntilFull counts from SavedAt. It is nil if no date is foreseen.
	DaysUntilFull *int64             `json:"days_until_full,omitempty"`
	Trend         *trend.Trend       `json:"trend,omitempty"`
	Growth        *diff.Diff         `json:"growth,omitempty"` // over a week, or as much of one as is known
	Capacity      *capacity.Capacity `json:"capacity,omitempty"`
	// InAYear is the machine for the fastest-filling shard after a year at its present pace, if it grows.
	InAYear *capacity.Machine `json:"machine_in_a_year,omitempty"`
	Savings *savings.Plan     `json:"savings,omitempty"` // for the caller to set
	Report  *analyze.Report   `json:"-"`

	snapshot *snapshot
	replaced string
}

// IsFull reports whether the fullest shard is at its maxmemory.
func (n *Night) IsFull() bool { return n.MaxMemory > 0 && n.Used >= n.MaxMemory }

// LastGood returns the time of the last backup from before every loss that stands, or 0 if none does.
func (n *Night) LastGood() (at summary.Time) {
	for _, alarm := range n.Alarms {
		if alarm.Loss {
			at = min(cmp.Or(at, alarm.LastGood), alarm.LastGood)
		}
	}
	return at
}

// LastsAYear reports whether the present maxmemory has the usual headroom, and is foreseen to last a year.
func (n *Night) LastsAYear() bool {
	return n.MaxMemory >= n.Capacity.Machine.MaxMemory && (n.DaysUntilFull == nil || *n.DaysUntilFull > daysInAYear)
}

const daysInAYear = 365

// Time returns when a whole backup was saved or, if it does not say, first seen.
func (n *Night) Time() time.Time { return time.Unix(int64(n.snapshot.At), 0).UTC() }

// NameReport notes the name under which a whole night's report was saved. It returns the name
// of any earlier report on the same backup, which is no longer needed.
func (n *Night) NameReport(name string) (replaced []string) {
	if n.snapshot.Report = name; n.replaced == name || n.replaced == "" {
		return nil
	}
	return []string{n.replaced}
}

// Counts returns how many alarms stand of each kind that the night was watched for.
func (n *Night) Counts() map[string]int64 {
	counts := map[string]int64{}
	for _, name := range watchedFor {
		counts[name] = 0
	}
	for _, alarm := range n.Alarms {
		counts[alarm.Alarm]++
	}
	for _, limit := range n.Check.Limits { // which counts the unlisted too
		counts[limit.Limit] = max(counts[limit.Limit], limit.Breaches)
	}
	return counts
}

// Add judges a night, given its check under [Options.CheckLimits]. The
// history keeps it if it is whole. After an error the history is of no more use.
func (h *History) Add(report *analyze.Report, c *check.Check, options Options) (*Night, error) {
	s := report.Summary
	n := &Night{Complete: s.Complete(), Alarms: append([]Alarm{}, damageAlarms(s)...), Notes: []string{}, Check: c, Report: report}
	for _, source := range s.Sources {
		n.SavedAt = max(n.SavedAt, source.SavedAt)
	}
	if c.Redacted {
		for _, earlier := range h.stored.Snapshots {
			earlier.hideNames()
		}
	}
	if !n.Complete {
		h.addDamaged(n)
	} else if err := h.addWhole(n, &options); err != nil {
		return nil, err
	}
	h.raise(n)
	n.OK = len(n.Alarms) == 0
	return n, nil
}

// Replay adds the whole summary of an earlier night, and raises nothing.
func (h *History) Replay(s *summary.Summary, options Options) error {
	w := &watch{Options: &options, tonight: newSnapshot(s, &options), accepts: func(*loss) bool { return false }}
	earlier, _ := h.place(w.tonight)
	defer h.thin(w.tonight)
	return w.run(s, earlier)
}

func (h *History) addDamaged(n *Night) {
	if all := h.stored.Snapshots; len(all) > 0 {
		last := all[len(all)-1]
		n.LastWhole = last.At
		for _, l := range last.Losses {
			n.Alarms = append(n.Alarms, l.alarm(l.Scope))
		}
	}
	n.Alarms = append(n.Alarms, breachAlarms(n.Check)...)
}

func (h *History) addWhole(n *Night, options *Options) error {
	s := n.Report.Summary
	n.snapshot = newSnapshot(s, options)
	earlier, replaced := h.place(n.snapshot)
	before := cmp.Or(replaced, &snapshot{})
	n.replaced = before.Report
	w := &watch{Options: options, tonight: n.snapshot, accepts: func(l *loss) bool {
		_, reported := h.stored.Raised[l.id()]
		return options.AcceptLoss && reported || slices.Contains(before.Accepted, l.id())
	}}
	if err := w.run(s, earlier); err != nil {
		return err
	}
	if err := n.lookAhead(earlier, options); err != nil {
		return err
	}
	if err := n.lookBack(earlier); err != nil {
		return err
	}
	for _, l := range n.snapshot.Losses {
		n.Alarms = append(n.Alarms, l.alarm(n.snapshot.Scope))
	}
	for _, l := range w.accepted {
		if !slices.Contains(before.Accepted, l.id()) {
			n.Accepted = append(n.Accepted, l.alarm(l.Scope))
		}
	}
	n.Alarms = slices.Concat(n.Alarms, w.staleAlarms(n.Trend, n.Check), n.fullAlarms(options), w.growthAlarms(earlier), w.ruleAlarms(), breachAlarms(n.Check))
	n.Alarms = append([]Alarm{}, n.Alarms...)
	slices.SortStableFunc(n.Alarms, func(a, b Alarm) int { return cmp.Compare(a.rank(), b.rank()) })
	n.Notes = append(n.Notes, w.notes(len(earlier), h.stored.Snapshots[len(h.stored.Snapshots)-1])...)
	h.thin(n.snapshot)
	return nil
}

func (w *watch) notes(earlier int, newest *snapshot) (notes []string) {
	switch {
	case earlier == 0:
		notes = append(notes, "No earlier backup is known, so loss and growth are watched from the next one on.")
	case w.last.Scope.Filter != w.tonight.Scope.Filter:
		notes = append(notes, "The filters have changed since the last backup, so loss and growth are watched anew from this one.")
	case w.first:
		notes = append(notes, "The families of the backup before are named otherwise or no longer kept, so only totals were compared.")
	case w.change.LossUnknown != "":
		notes = append(notes, "Keys with a TTL may have been lost unseen, since "+w.change.LossUnknown+".")
	}
	if newest != w.tonight {
		notes = append(notes, fmt.Sprintf("This backup is older than one that was checked before, which was saved at %s.", units.Time(int64(newest.At))))
	}
	return notes
}

// lookBack compares tonight with the same weekday a week ago, or else with the oldest night since.
func (n *Night) lookBack(earlier []*snapshot) (err error) {
	tonight, globs := n.snapshot, n.Report.Summary.Settings.Patterns
	var then *snapshot
	for _, other := range slices.Backward(earlier) {
		if other.Shapes != nil && other.Scope.Naming == tonight.Scope.Naming && (then == nil || tonight.At-other.At < week+units.Day/2) {
			then = other
		}
	}
	if then != nil {
		n.Growth, err = diff.New(then.families(globs), tonight.families(globs), 1)
	}
	return err
}

// lookAhead works out how full the fullest shard is, when it runs out, and what machine it needs.
func (n *Night) lookAhead(earlier []*snapshot, options *Options) (err error) {
	s := n.Report.Summary
	var nights trend.History
	for _, other := range append(slices.Clip(earlier), n.snapshot) {
		if other.Scope.Filter == n.snapshot.Scope.Filter {
			totals := other.totals()
			totals.Settings.Sizing = s.Settings.Sizing
			if err := nights.Add(totals); err != nil {
				return err
			}
		}
	}
	n.Trend = nights.Trend(options.MaxMemory)
	n.Trend.Notes = slices.DeleteFunc(n.Trend.Notes, func(note string) bool { return slices.Contains(n.Report.Notes, note) })
	if n.MaxMemory = options.MaxMemory; n.MaxMemory == 0 && s.Settings.Sizing.Config != nil {
		n.MaxMemory = s.Settings.Sizing.Config.MaxMemory
	}
	for _, source := range s.Sources {
		if s.Settings.Sizing.Target != "" || source.UsedMemory == 0 {
			source.UsedMemory = source.RestoreBytes
		}
		n.Used = max(n.Used, source.UsedMemory)
	}
	if n.IsFull() {
		n.DaysUntilFull = new(int64(0))
	} else if n.Trend.FullAt != 0 {
		n.DaysUntilFull = new(max(int64(n.Trend.FullAt-n.snapshot.At), 0) / units.Day)
	}
	if n.Capacity, err = capacity.New(s, capacity.Options{}); err != nil {
		return err
	}
	if outlook := n.Trend.Outlook; outlook == trend.OutlookNoGrowth || n.Trend.Shard == nil || n.Trend.Shard.BytesPerDay <= 0 {
		return nil
	}
	grown, gain := *s, daysInAYear*n.Trend.Shard.BytesPerDay
	grown.Sources = slices.Clone(s.Sources)
	for i := range grown.Sources {
		if source := &grown.Sources[i]; source.Name == n.Trend.Shard.Name {
			if source.RestoreBytes += gain; source.UsedMemory > 0 {
				source.UsedMemory += gain
			}
		}
	}
	later, err := capacity.New(&grown, capacity.Options{})
	if err == nil {
		n.InAYear = &later.Machine
	}
	return err
}
