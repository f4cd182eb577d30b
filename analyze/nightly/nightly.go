package nightly

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/glob"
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
	IgnoreLoss   []string      // globs of families, prefixes and owners that are meant to be deleted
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
		return slices.Contains(diff.Rules, strings.TrimSuffix(rule, ":"+finding.Warning))
	})
	return limits
}

func (o *Options) ignores(name string) bool {
	return slices.ContainsFunc(o.IgnoreLoss, func(pattern string) bool { return glob.Compile(pattern).Match([]byte(name)) })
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
	Growth        *Growth            `json:"growth,omitempty"` // over a week, or as much of one as is known
	Capacity      *capacity.Capacity `json:"capacity,omitempty"`
	// InAYear is the machine for the fullest shard after a year at the present pace, if memory grows.
	InAYear *capacity.Machine `json:"machine_in_a_year,omitempty"`
	Savings *savings.Plan     `json:"savings,omitempty"` // for the caller to set
	Report  *analyze.Report   `json:"-"`

	snapshot *snapshot
	replaced string
}

// LastGood returns the time of the last backup from before every loss that stands, or 0 if none does.
func (n *Night) LastGood() (at summary.Time) {
	for _, alarm := range n.Alarms {
		if alarm.Loss {
			at = min(cmp.Or(at, alarm.LastGood), alarm.LastGood)
		}
	}
	return at
}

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
	for _, name := range ownAlarms {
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

// Add judges a night, given its check under [Options.CheckLimits] and [check.Checker.ForReport].
// The history keeps it if it is whole. After an error the history is of no more use.
func (h *History) Add(report *analyze.Report, c *check.Check, options Options) (*Night, error) {
	s := report.Summary
	n := &Night{Complete: s.Complete(), Alarms: append([]Alarm{}, damageAlarms(s)...), Notes: []string{}, Check: c, Report: report}
	for _, source := range s.Sources {
		n.SavedAt = max(n.SavedAt, source.SavedAt)
	}
	if c.Redacted {
		for _, earlier := range h.stored.Snapshots {
			if err := earlier.hideNames(); err != nil {
				return nil, err
			}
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
func (h *History) Replay(s *analyze.Summary, options Options) error {
	report, err := analyze.NewReport(s, 0)
	if err != nil {
		return err
	}
	w := &watch{Options: &options, report: report, tonight: newSnapshot(s, &options), accepts: func(*loss) bool { return false }}
	earlier, _ := h.place(w.tonight)
	defer h.thin(w.tonight)
	return w.run(earlier)
}

func (h *History) addDamaged(n *Night) {
	if all := h.stored.Snapshots; len(all) > 0 {
		last := all[len(all)-1]
		n.LastWhole = last.At
		for _, l := range last.Losses {
			n.Alarms = append(n.Alarms, l.alarm())
		}
	}
	n.Alarms = append(n.Alarms, breachAlarms(n.Check)...)
}

func (h *History) addWhole(n *Night, options *Options) error {
	n.snapshot = newSnapshot(n.Report.Summary, options)
	earlier, replaced := h.place(n.snapshot)
	before := cmp.Or(replaced, &snapshot{})
	n.replaced = before.Report
	w := &watch{Options: options, tonight: n.snapshot, report: n.Report, accepts: func(l *loss) bool {
		_, reported := h.raisedSince(l.id())
		return options.AcceptLoss && reported || slices.Contains(before.Accepted, l.id())
	}}
	if err := w.run(earlier); err != nil {
		return err
	}
	if err := n.forecast(earlier, options.MaxMemory); err != nil {
		return err
	}
	if err := n.sizeMachines(); err != nil {
		return err
	}
	n.Growth = w.growth
	for _, l := range n.snapshot.Losses {
		alarm := l.alarm()
		if l.Scope != n.snapshot.Scope.of(l.Type) {
			alarm.Message += " (seen under other flags, so tonight cannot show it mended)"
		}
		n.Alarms = append(n.Alarms, alarm)
	}
	for _, l := range w.accepted {
		if !slices.Contains(before.Accepted, l.id()) {
			n.Accepted = append(n.Accepted, l.alarm())
		}
	}
	n.Alarms = append(n.Alarms, slices.Concat(w.staleAlarms(n.Trend, n.Check), n.fullAlarms(options), w.growthAlarms(earlier), w.ruleAlarms(), breachAlarms(n.Check))...)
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
	case !w.compares(aFamily):
		notes = append(notes, "The families of the backup before are named otherwise or no longer kept, so they were not compared.")
	case w.last.Totals.Keys > w.last.Totals.WithoutTTL && w.last.Sources[0].SavedAt == 0:
		notes = append(notes, "Keys with a TTL may have been lost unseen, since a dump does not record when it was saved.")
	}
	if newest != w.tonight {
		notes = append(notes, fmt.Sprintf("This backup is older than one that was checked before, which was saved at %s.", units.Time(int64(newest.At))))
	}
	return notes
}
