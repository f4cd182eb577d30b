package check

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A Checker holds a snapshot against limits. Pass each dump through Summarize
// and each saved summary through Admit, from any goroutine and in any order.
// Then add the summaries up with a [analyze.Merger], and Judge the sum.
type Checker struct {
	// Redact has Judge hide names as [analyze.Redact] does, in the summary too.
	Redact bool
	// ForReport leaves the summaries fit for [analyze.NewReport] as well, which takes more memory for each dump.
	// Without it, they may lose their prefixes, and the allowed keys in their families and slots.
	ForReport bool

	names     *redact.Redactor
	settings  summary.Settings
	limits    Limits
	top       int
	allow     []*glob.Glob
	keyLimits []keyLimit

	offenders []offenders // of each keyLimit, in the summary that is judged

	unexempt, unexemptBefore unexemptStore // if keepsAllowedKeys; the second is of the baseline

	mutex sync.Mutex               // guards what follows
	found map[sourceID][]offenders // by source, since not all may be added up; a summary's are all under its first
	saved string                   // names a source of which only a summary was seen
}

type sourceID struct{ name, crc string }

func idOf(s *aggregate.SourceSummary) sourceID { return sourceID{s.Name, s.CRC} }

// A keyLimit bounds one figure of every key.
type keyLimit struct {
	name   string
	most   int64
	figure aggregate.Ranking // Absent for keys that the limit is not about
}

// offenders are the keys past one keyLimit.
type offenders struct {
	count int64
	worst []summary.Key
}

func stringLength(k *summary.Key) int64 {
	if k.Type != parser.TypeString {
		return summary.Absent
	}
	return k.Elements
}

// NewChecker returns a Checker that lists up to top breaches of each limit, and counts the rest.
func NewChecker(settings summary.Settings, limits Limits, top int) (*Checker, error) {
	if err := limits.OwnerBudgets.validate(settings.Owners); err != nil && settings.Owners != nil {
		return nil, err
	}
	for _, rule := range limits.FailOn {
		if !slices.Contains(Rules, strings.TrimSuffix(rule, ":"+finding.Warning)) {
			return nil, fmt.Errorf("%s: %q is not a rule; the rules are %s", wording.Say("Limits.FailOn"), rule, strings.Join(Rules, ", "))
		}
	}
	c := &Checker{settings: settings, limits: limits, top: max(top, 1), found: map[sourceID][]offenders{}}
	for _, pattern := range limits.Allow {
		c.allow = append(c.allow, glob.Compile(pattern))
	}
	c.keyLimits = slices.DeleteFunc([]keyLimit{
		{LimitMaxKeyMemory, settings.MaxKeyMemory, aggregate.ByMemory},
		{LimitMaxElements, settings.MaxElements, aggregate.CollectionLength},
		{LimitMaxString, limits.MaxString, stringLength},
	}, func(limit keyLimit) bool { return limit.most <= 0 })
	return c, nil
}

func (c *Checker) allows(name []byte) bool {
	for _, g := range c.allow {
		if g.Match(name) {
			return true
		}
	}
	return false
}

// Summarize is [analyze.Summarize], and counts every key that is past a limit on the way. Any more collectors share the pass.
func (c *Checker) Summarize(src io.Reader, options summary.Options, more ...analyze.Collector) (*analyze.Summary, error) {
	if !c.ForReport {
		options.Keep = 0
	}
	counter := newOffenderCounter(c)
	s, err := c.summarize(src, options, &c.unexempt, append(more, func(*scan.Scanner) collect.Collector { return counter })...)
	if s == nil {
		return nil, err
	}
	var found []offenders
	for i := range c.keyLimits {
		found = append(found, offenders{counter.counts[i], counter.worst[i].Sorted()})
	}
	c.keepOffenders(s, found)
	return s, err
}

func (c *Checker) keepOffenders(s *analyze.Summary, found []offenders) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, source := range s.Sources {
		if id := idOf(&source); i == 0 {
			c.found[id] = found
		} else if c.found[id] == nil {
			c.found[id] = []offenders{}
		}
	}
}

func (c *Checker) sumOffenders(s *analyze.Summary) error {
	c.offenders = make([]offenders, len(c.keyLimits))
	for _, source := range s.Sources {
		found, seen := c.found[idOf(&source)]
		if !seen && s.Complete() {
			return fmt.Errorf("the keys of %s were not checked: pass it through the Checker's Summarize or Admit", keyname.Display(source.Name))
		}
		for limit, more := range found {
			for i, k := range more.worst {
				more.worst[i] = aggregate.FromSource(k, source.Name)
			}
			sum := &c.offenders[limit]
			sum.count += more.count
			sum.worst = c.keyLimits[limit].figure.Best(c.top, sum.worst, more.worst)
		}
	}
	return nil
}

// An offenderCounter finds the offenders of one dump.
type offenderCounter struct {
	checker *Checker
	counts  []int64
	worst   []*collect.TopList
}

// An offenderPart lists the offenders of one batch, for each keyLimit.
type offenderPart struct {
	checker *Checker
	keys    [][]*summary.Key
}

func newOffenderCounter(c *Checker) *offenderCounter {
	counter := &offenderCounter{checker: c, counts: make([]int64, len(c.keyLimits))}
	for _, limit := range c.keyLimits {
		counter.worst = append(counter.worst, collect.NewTopList(c.top, limit.figure, 0))
	}
	return counter
}

func (o *offenderCounter) Part() scan.Part {
	return &offenderPart{o.checker, make([][]*summary.Key, len(o.counts))}
}

func (p *offenderPart) Add(b *scan.Batch) {
	for at, limit := range p.checker.keyLimits {
		p.keys[at] = p.keys[at][:0]
		for i := range b.Keys {
			if k := &b.Keys[i]; max(k.Memory, k.Elements) > limit.most && limit.figure(k) > limit.most && !p.checker.allows(k.Name) {
				p.keys[at] = append(p.keys[at], k)
			}
		}
	}
}

func (o *offenderCounter) Merge(part scan.Part) {
	for at, keys := range part.(*offenderPart).keys {
		o.counts[at] += int64(len(keys))
		for _, k := range keys {
			o.worst[at].Offer(k)
		}
	}
}

// Finish adds nothing, since a Summary has no place for offenders.
func (*offenderCounter) Finish(*analyze.Summary) {}

func (c *Checker) judgeKeys(check *Check, manySources bool) {
	for i, limit := range c.keyLimits {
		var breaches []Breach
		for _, k := range c.offenders[i].worst {
			breaches = append(breaches, limit.breach(&k, manySources))
		}
		check.record(limit.name, c.offenders[i].count, breaches)
	}
}

func (l keyLimit) breach(k *summary.Key, manySources bool) Breach {
	name, figure := wording.Mention(k.Name), l.figure(k)
	if k.DB != 0 {
		name += fmt.Sprintf(" (db %d)", k.DB)
	}
	if manySources {
		name += " in " + wording.Mention(k.Details().Source)
	}
	var fault string
	switch {
	case l.name == LimitMaxElements:
		fault = "has " + units.Of(figure, wording.ElementNoun(k)) + ", over " + units.Count(l.most)
	case l.name == LimitMaxString:
		fault = "is a string of " + sizeOver(figure, l.most)
	case k.Rough:
		fault = "takes roughly " + sizeOver(figure, l.most)
	default:
		fault = "takes " + sizeOver(figure, l.most)
		if wording.FarApart(k.Memory, k.Allocated) {
			fault += " by MEMORY USAGE (" + units.Size(k.Allocated) + " allocated)"
		}
	}
	breach := newBreach(string(k.Name), figure, l.most, "%s %s", name, fault)
	breach.Key = k
	return breach
}
