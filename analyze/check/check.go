package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// The limits that can be breached, as results name them. The rules missing-slots and double-count are limits too.
const (
	LimitExpectSources  = "expect-sources"
	LimitMinKeys        = "min-keys"
	LimitMaxAge         = "max-age"
	LimitMaxSpread      = "max-spread"
	LimitUnverified     = "allow-unverified"
	LimitTarget         = "target"
	LimitMaxShrink      = "max-shrink"
	LimitMaxGrowth      = "max-growth"
	LimitMaxTotalMemory = "max-total-memory"
	LimitMaxOwnerMemory = "max-owner-memory"
	LimitMaxKeyMemory   = "max-key-memory"
	LimitMaxElements    = "max-elements"
	LimitMaxString      = "max-string"
	LimitFailOn         = "fail-on"
)

// Limits are what a snapshot must keep to, beside the MaxKeyMemory and
// MaxElements of its [summary.Settings]. 0 turns a limit off.
type Limits struct {
	MinKeys           int64 // that a restore gives; and unless it is 0, no source may give none
	MaxAge            time.Duration
	MaxSpread         time.Duration // between the save of any dump and that of the newest
	AllowUnverified   bool
	SnapshotOnly      bool // the later writes of an append-only file may be left out
	AllowMissingSlots bool
	MaxString         int64
	MaxTotalMemory    int64
	OwnerBudgets      Budgets
	ExpectSources     int
	AllowDuplicates   bool    // dumps may seem to be copies, and then count towards ExpectSources
	MaxGrowth         float64 // percent of the baseline's memory
	MaxShrink         float64
	FailOn            []string // rules; one followed by ":warning" lets its notices pass
	Allow             []string // globs of keys that breach no limit on single keys and count towards no finding
}

// DefaultLimits returns the limits that check and nightly share when given no flags.
func DefaultLimits() Limits { return Limits{MinKeys: 1, MaxAge: 36 * time.Hour} }

// FailsOn reports whether a finding of some rule and severity is a breach.
func (l *Limits) FailsOn(rule, severity string) bool {
	return slices.Contains(l.FailOn, rule) || slices.Contains(l.FailOn, rule+":"+severity)
}

// A Check is a snapshot held against its limits.
type Check struct {
	OK          bool             `json:"ok"` // complete, and without a breach
	Complete    bool             `json:"complete"`
	Redacted    bool             `json:"redacted,omitempty"`
	BreachCount int64            `json:"breach_count"`       // listed or not
	Breaches    []Breach         `json:"breaches"`           // in the order of Limits, the worst of each first
	Limits      []LimitCount     `json:"limits"`             // every limit that was applied, the gravest first
	SavedAt     summary.Time     `json:"saved_at,omitempty"` // of the oldest source
	Sources     []summary.Source `json:"sources"`
	Baseline    []summary.Source `json:"baseline,omitempty"`
	Filter      string           `json:"filter,omitempty"`
	Totals      summary.Totals   `json:"totals"`
	Notes       []string         `json:"notes"`

	top int
}

// A LimitCount says how often a limit was breached.
type LimitCount struct {
	Limit    string `json:"limit"`
	Breaches int64  `json:"breaches"`
}

// A Breach is one thing that is past one limit.
type Breach struct {
	Limit   string       `json:"limit"`
	Subject keyname.Text `json:"subject"` // a key, a source, an owner, a finding's subject, or "total"
	Value   float64      `json:"value"`   // in the limit's unit, or Absent if that is unknown
	Allowed float64      `json:"allowed"`
	Message string       `json:"message"` // with names escaped for a terminal
	Rule    string       `json:"rule,omitempty"`
	Key     *summary.Key `json:"key,omitempty"`
}

const wholeSnapshot = "total"

func newBreach[N int | int64 | float64](subject string, value, allowed N, format string, args ...any) Breach {
	return Breach{Subject: keyname.Text(subject), Value: float64(value), Allowed: float64(allowed), Message: fmt.Sprintf(format, args...)}
}

// record notes that a limit was applied, and lists the first of its breaches.
func (c *Check) record(limit string, count int64, breaches []Breach) {
	c.Limits = append(c.Limits, LimitCount{limit, count})
	c.BreachCount += count
	for _, breach := range lists.Head(breaches, c.top) {
		breach.Limit = limit
		c.Breaches = append(c.Breaches, breach)
	}
}

func (c *Check) recordAll(limit string, breaches []Breach) {
	c.record(limit, int64(len(breaches)), breaches)
}

func breachIf(breached bool, breach Breach) []Breach {
	if breached {
		return []Breach{breach}
	}
	return nil
}

// Judge holds the sum of all that the Checker read or admitted against the
// limits. The baseline may be nil. An error means that no exact answer can be given.
func (c *Checker) Judge(sum, baseline *analyze.Summary, now time.Time) (*Check, error) {
	s, err := c.unexempt.withoutAllowedKeys(sum)
	if err != nil {
		return nil, err
	}
	check := &Check{
		Complete: s.Complete() && (baseline == nil || baseline.Complete()), Breaches: []Breach{}, Limits: []LimitCount{},
		SavedAt: s.SavedAt(), Sources: aggregate.SourcesOf(s), Filter: filters.Describe(&s.Settings.Filter), Totals: s.Totals, Notes: []string{}, top: c.top,
	}
	c.judgeShards(check, s)
	c.judgeSources(check, s, now)
	if baseline != nil {
		check.Baseline = aggregate.SourcesOf(baseline)
	}
	if baseline != nil && check.Complete {
		if err := c.judgeChange(check, sum, baseline); err != nil {
			return nil, err
		}
	}
	if most, total := c.limits.MaxTotalMemory, restored(s).Memory; most > 0 {
		check.recordAll(LimitMaxTotalMemory, breachIf(total > most,
			newBreach(wholeSnapshot, total, most, "the keys take %s", sizeOver(total, most))))
	}
	if err := c.judgeOwners(check, s); err != nil {
		return nil, err
	}
	changes, err := c.changeBreaches(check, sum, s, baseline)
	if err != nil {
		return nil, err
	}
	if err := c.sumOffenders(s); err != nil {
		return nil, err
	}
	c.redact(check, s, baseline)
	if c.Redact && sum != s {
		redact.Summary(sum)
	}
	c.judgeKeys(check, len(s.Sources) > 1)
	if err := c.judgeFindings(check, s, changes); err != nil {
		return nil, err
	}
	check.Notes = append(check.Notes, slices.DeleteFunc(s.FolderNotes(), func(note string) bool {
		return slices.ContainsFunc(check.Breaches, func(b Breach) bool { return b.Message+"." == note })
	})...)
	check.OK = check.Complete && check.BreachCount == 0
	return check, nil
}

// restored returns the keys that a server keeps after loading the dumps.
func restored(s *analyze.Summary) summary.Tally {
	return s.Tally().Less(summary.Tally{Keys: s.Totals.Expired, Memory: s.Totals.ExpiredMemory})
}

func (c *Checker) judgeChange(check *Check, s, baseline *analyze.Summary) error {
	if c.limits.MaxShrink == 0 && c.limits.MaxGrowth == 0 {
		return nil
	}
	if differences := slices.DeleteFunc(aggregate.Differences(&s.Settings, &baseline.Settings), leavesTotalsAlone); len(differences) > 0 {
		return fmt.Errorf("the baseline %s was analyzed with a different %s, so its total cannot be compared; use the same %s for both",
			keyname.Display(baseline.Sources[0].Name), wording.List(differences), wording.Say("settings"))
	}
	_, lackingBefore := baseline.RoughAgainst(s)
	_, lackingAfter := s.RoughAgainst(baseline)
	before, after := restored(baseline).Memory+lackingBefore, restored(s).Memory+lackingAfter
	// Growth from nothing has no percentage, so one byte stands in for it.
	growth := 100 * float64(after-before) / float64(max(before, 1))
	apply := func(limit, verb string, change, most float64, reason string) {
		amount := fmt.Sprintf(" %.1f%%", change)
		if before == 0 {
			amount = ""
		}
		if change > most || before == 0 && change > 0 {
			reason = fmt.Sprintf("over %g%%", most)
		}
		if most > 0 {
			check.recordAll(limit, breachIf(reason != "", newBreach(wholeSnapshot, math.Ceil(100*change)/100, most,
				"memory %s%s from %s to %s, %s", verb, amount, units.Size(before), units.Size(after), reason)))
		}
	}
	// One shard of many is less than any usual limit. Resharding, unlike its loss, keeps the memory.
	lostShard := ""
	smallest := slices.MinFunc(baseline.Sources, func(a, b aggregate.SourceSummary) int { return cmp.Compare(a.Memory, b.Memory) })
	if len(s.Sources) < len(baseline.Sources) && c.limits.ExpectSources == 0 && 2*(before-after) > smallest.Memory {
		lostShard = fmt.Sprintf("and only %d of the baseline's %d dumps are left", len(s.Sources), len(baseline.Sources))
	}
	apply(LimitMaxShrink, "shrank", -growth, c.limits.MaxShrink, lostShard)
	apply(LimitMaxGrowth, "grew", growth, c.limits.MaxGrowth, "")
	return nil
}

func leavesTotalsAlone(field string) bool {
	return slices.Contains([]string{"Settings.Separator", "Settings.Depth", "Settings.Patterns", "Settings.MaxKeyMemory", "Settings.MaxElements"}, field)
}

// sizeOver words a size that is past a limit, in bytes if the two would read alike.
func sizeOver(size, limit int64) string {
	if units.Size(size) == units.Size(limit) {
		return units.Of(size, "byte") + ", over " + units.Count(limit)
	}
	return units.Size(size) + ", over " + units.Size(limit)
}
