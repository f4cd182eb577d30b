package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// The limits that can be breached, each named after its flag.
const (
	LimitExpectSources  = "expect-sources"
	LimitMinKeys        = "min-keys"
	LimitMaxAge         = "max-age"
	LimitUnverified     = "allow-unverified"
	LimitTarget         = "target"
	LimitMaxShrink      = "max-shrink"
	LimitMaxGrowth      = "max-growth"
	LimitMaxTotalMemory = "max-total-memory"
	LimitMaxKeyMemory   = "max-key-memory"
	LimitMaxElements    = "max-elements"
	LimitMaxString      = "max-string"
	LimitFailOn         = "fail-on"
)

// clockSkew is how far ahead of this machine's clock a server's may be.
const clockSkew = time.Hour

// Limits are what a snapshot must keep to, beside the MaxKeyMemory and
// MaxElements of its [Settings]. 0 turns a limit off.
type Limits struct {
	MinKeys         int64 // in all; and unless it is 0, no source may be empty
	MaxAge          time.Duration
	AllowUnverified bool
	MaxString       int64
	MaxTotalMemory  int64
	ExpectSources   int
	AllowDuplicates bool    // dumps that share most names count towards ExpectSources
	MaxGrowth       float64 // percent of the baseline's memory
	MaxShrink       float64
	FailOn          []string // rules; one followed by ":warning" lets its notices pass
	Allow           []string // globs of keys that breach no limit on single keys and count towards no finding
}

// DefaultLimits returns the limits that the command uses when given no flags.
func DefaultLimits() Limits { return Limits{MinKeys: 1, MaxAge: 36 * time.Hour} }

func (l *Limits) failsOn(rule, severity string) bool {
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
	Subject keyname.Text `json:"subject"` // a key, a source, a finding's subject, or "total"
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
func (c *Checker) Judge(s, baseline *summary.Summary, now time.Time) (*Check, error) {
	check := &Check{
		Complete: s.Complete() && (baseline == nil || baseline.Complete()), Breaches: []Breach{}, Limits: []LimitCount{},
		SavedAt: s.SavedAt(), Sources: summary.SourcesOf(s), Filter: s.Settings.Filter.String(), Totals: s.Totals, Notes: []string{}, top: c.top,
	}
	c.judgeSources(check, s, now)
	if baseline != nil {
		check.Baseline = summary.SourcesOf(baseline)
	}
	if baseline != nil && check.Complete {
		if err := c.judgeChange(check, s, baseline); err != nil {
			return nil, err
		}
	}
	if most, total := c.limits.MaxTotalMemory, s.Totals.Memory; most > 0 {
		check.recordAll(LimitMaxTotalMemory, breachIf(total > most,
			newBreach(wholeSnapshot, total, most, "the keys take %s", sizeOver(total, most))))
	}
	c.redact(check, s)
	c.judgeKeys(check, len(s.Sources) > 1)
	if err := c.judgeFindings(check, s); err != nil {
		return nil, err
	}
	for _, finding := range lists.Head(finding.DoubleCounts(s), 1) {
		check.Notes = append(check.Notes, finding.Message+".")
	}
	check.OK = check.Complete && check.BreachCount == 0
	return check, nil
}

func (c *Checker) judgeSources(check *Check, s *summary.Summary, now time.Time) {
	// A damaged source has failed already, and what it seems to lack says nothing more.
	each := func(judge func(*summary.SourceSummary) []Breach) (breaches []Breach) {
		for i := range s.Sources {
			if s.Sources[i].Error == "" {
				breaches = append(breaches, judge(&s.Sources[i])...)
			}
		}
		return breaches
	}
	if c.limits.ExpectSources > 0 {
		check.recordAll(LimitExpectSources, c.miscount(s))
	}
	if least, keys := c.limits.MinKeys, s.Totals.Keys; least > 0 {
		breaches := breachIf(keys < least && s.Complete(),
			newBreach(wholeSnapshot, keys, least, "found %s, expected at least %s", units.Of(keys, "key"), units.Count(least)))
		check.recordAll(LimitMinKeys, append(breaches, each(func(source *summary.SourceSummary) []Breach {
			return breachIf(source.KeysRead == 0 && len(s.Sources) > 1, newBreach(source.Name, 0, 1, "%s is empty", summary.Mention(source.Name)))
		})...))
	}
	if c.limits.MaxAge > 0 {
		breaches := each(func(source *summary.SourceSummary) []Breach { return staleness(source, now, c.limits.MaxAge) })
		slices.SortStableFunc(breaches, func(a, b Breach) int { return cmp.Compare(b.Value, a.Value) })
		check.recordAll(LimitMaxAge, breaches)
	}
	if !c.limits.AllowUnverified {
		check.recordAll(LimitUnverified, each(unverified))
	}
	if breaches := each(refusal); len(breaches) > 0 || s.Settings.Sizing.NamesServer() {
		check.recordAll(LimitTarget, breaches)
	}
}

func (c *Checker) miscount(s *summary.Summary) []Breach {
	want, have := c.limits.ExpectSources, len(s.Sources)
	if have != want || c.limits.AllowDuplicates {
		return breachIf(have != want, newBreach(wholeSnapshot, have, want, "found %s, expected %d", units.Of(int64(have), "dump"), want))
	}
	// Another night of one shard must not stand in for a shard that is missing.
	distinct := have - len(finding.DoubleCounts(s))
	return breachIf(distinct != want, newBreach(wholeSnapshot, distinct, want,
		"the %d dumps seem to come from only %s; if their keys are meant to be alike, pass --allow-duplicates", have, units.Of(int64(distinct), "server")))
}

func staleness(s *summary.SourceSummary, now time.Time, limit time.Duration) []Breach {
	name, age, most := summary.Mention(s.Name), now.Unix()-int64(s.SavedAt), int64(limit/time.Second)
	switch {
	case s.SavedAt == 0:
		return []Breach{newBreach(s.Name, summary.Absent, most, "%s does not record when it was saved, so it may be stale", name)}
	case -age > int64(clockSkew/time.Second):
		return []Breach{newBreach(s.Name, age, most, "%s is dated %s ahead (%s), so a clock is wrong and it may be stale",
			name, units.Span(-age), units.Time(int64(s.SavedAt)))}
	}
	return breachIf(age > most, newBreach(s.Name, age, most, "%s is stale: saved %s ago (%s), over %s",
		name, units.Span(age), units.Time(int64(s.SavedAt)), units.Span(most)))
}

func unverified(s *summary.SourceSummary) []Breach {
	if s.AOF {
		return []Breach{newBreach(s.Name, 1, 0, "%s is only the snapshot that opens an append-only file; later writes were not read", summary.Mention(s.Name))}
	}
	return breachIf(s.Checksum != parser.ChecksumOK, newBreach(s.Name, 1, 0, "%s has no checksum, so damage could go unseen", summary.Mention(s.Name)))
}

func refusal(s *summary.SourceSummary) []Breach {
	return breachIf(!s.Loads, newBreach(s.Name, 1, 0, "%s would not load: %s", summary.Mention(s.Name), keyname.Printable(s.LoadReason)))
}

func (c *Checker) judgeChange(check *Check, s, baseline *summary.Summary) error {
	if flags := totalsDifferences(&s.Settings, &baseline.Settings); len(flags) > 0 {
		return fmt.Errorf("the baseline %s was analyzed with a different --%s, so its total cannot be compared; use the same flags for both",
			keyname.Display(baseline.Sources[0].Name), strings.Join(flags, ", --"))
	}
	before, after := baseline.Totals.Memory, s.Totals.Memory
	// Growth from nothing has no percentage, so one byte stands in for it.
	growth := 100 * float64(after-before) / float64(max(before, 1))
	apply := func(limit, verb string, change, most float64) {
		if most <= 0 {
			return
		}
		amount := fmt.Sprintf(" %.1f%%", change)
		if before == 0 {
			amount = ""
		}
		check.recordAll(limit, breachIf(change > most || before == 0 && change > 0, newBreach(wholeSnapshot, math.Ceil(100*change)/100, most,
			"memory %s%s from %s to %s, over %g%%", verb, amount, units.Size(before), units.Size(after), most)))
	}
	apply(LimitMaxShrink, "shrank", -growth, c.limits.MaxShrink)
	apply(LimitMaxGrowth, "grew", growth, c.limits.MaxGrowth)
	return nil
}

// ShapingFlags are the flags of [Settings] that leave the totals as they are.
var ShapingFlags = []string{"separator", "depth", "pattern", LimitMaxKeyMemory, LimitMaxElements}

func totalsDifferences(a, b *summary.Settings) []string {
	return slices.DeleteFunc(a.Differences(b), func(flag string) bool { return slices.Contains(ShapingFlags, flag) })
}

// sizeOver words a size that is past a limit, in bytes if the two would read alike.
func sizeOver(size, limit int64) string {
	if units.Size(size) == units.Size(limit) {
		return units.Of(size, "byte") + ", over " + units.Count(limit)
	}
	return units.Size(size) + ", over " + units.Size(limit)
}
