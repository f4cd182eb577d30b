package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Admit counts the offenders in a saved summary, and readies it to be added to
// the Checker's own. It fails unless the summary gives the same answer as its
// dumps would.
func (c *Checker) Admit(s *analyze.Summary) error {
	name := s.Sources[0].Name
	// Damage is the answer for an incomplete summary, whatever else it cannot tell.
	if err := c.admit(s); err != nil && s.Complete() {
		return err
	}
	if !c.ForReport {
		c.adoptSettings(s)
	}
	if c.exemptsFindings() && c.keepsAllowedKeys() {
		if err := c.unexempt.keep(s, nil); err != nil {
			return err
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.saved = max(c.saved, name)
	return nil
}

// adoptSettings gives a summary the Checker's own settings where they make no difference to a check.
func (c *Checker) adoptSettings(s *analyze.Summary) {
	s.Settings.MaxKeyMemory, s.Settings.MaxElements = c.settings.MaxKeyMemory, c.settings.MaxElements
	s.Settings.Separator, s.Settings.MoreSeparators = c.settings.Separator, c.settings.MoreSeparators
	s.Settings.Depth, s.Prefixes = c.settings.Depth, make([]aggregate.Ranked, c.settings.Depth)
}

func (c *Checker) admit(s *analyze.Summary) error {
	if filter := s.Settings.Filter; !filter.IsZero() && c.settings.Filter.IsZero() {
		if c.Redact {
			filter = redact.Filter(filter)
		}
		return needDump("holds only the keys that pass %s; repeat that filter to check those alone", filters.Describe(&filter))
	}
	if s.Redacted && len(c.allow) > 0 {
		return needDump("is redacted, so the allowed keys cannot be told apart")
	}
	sameLimits := s.Settings.MaxKeyMemory == c.settings.MaxKeyMemory && s.Settings.MaxElements == c.settings.MaxElements
	for _, rule := range rules.Names {
		if rules.UsesLimits(rule) && !sameLimits && c.limits.FailsOn(rule, finding.Warning) {
			return needDump("was made with another %s or %s, on which the rule %s depends", LimitMaxKeyMemory, LimitMaxElements, rule)
		}
	}
	var all []offenders
	for _, limit := range c.keyLimits {
		found, err := c.savedOffenders(s, limit)
		if err != nil {
			return err
		}
		all = append(all, found)
	}
	c.keepOffenders(s, all)
	return nil
}

func needDump(format string, args ...any) error {
	return fmt.Errorf("the saved report %s; give the dump instead", fmt.Sprintf(format, args...))
}

func (c *Checker) savedOffenders(s *analyze.Summary, limit keyLimit) (offenders, error) {
	listed, all := limit.listedOffenders(s)
	count, counted := limit.countedOffenders(s)
	switch {
	case len(c.allow) > 0 && slices.ContainsFunc(listed, func(k summary.Key) bool { return k.Details().NameCut }):
		return offenders{}, needDump("keeps only the start of a very long name, so the allowed keys cannot be told apart")
	case all || counted && count == int64(len(listed)):
		listed = slices.DeleteFunc(listed, func(k summary.Key) bool { return c.allows(k.Name) })
		return offenders{int64(len(listed)), listed}, nil
	case !counted || count < int64(len(listed)):
		return offenders{}, needDump("lists %d keys of each type, and more may be over %s", s.Kept, limit.name)
	case len(c.allow) > 0:
		return offenders{}, needDump("does not name all %d keys that are over %s, so the allowed keys cannot be told apart", count, limit.name)
	case c.top > s.Kept:
		return offenders{}, needDump("names only the worst %d keys that are over %s", s.Kept, limit.name)
	}
	return offenders{count, listed}, nil
}

// listedOffenders returns the offenders in the summary's top lists, and whether
// there can be no others: each list holds its whole type, or ends within the limit.
func (l keyLimit) listedOffenders(s *analyze.Summary) (listed []summary.Key, all bool) {
	lists := s.Longest
	if l.name == LimitMaxKeyMemory {
		lists = s.Top
	}
	all = true
	for _, typ := range s.Types() {
		list := lists[typ.Type]
		past := slices.DeleteFunc(slices.Clone(list), func(k summary.Key) bool { return l.figure(&k) <= l.most })
		listed = append(listed, past...)
		if parsed, _ := summary.ParseType(typ.Type); parsed == parser.TypeModule && l.name != LimitMaxKeyMemory {
			if module.HasTinyElements(typ.Type) || typ.Rough == typ.Keys {
				continue // it has no length
			}
		}
		all = all && (len(past) < len(list) || int64(len(list)) == typ.Keys)
	}
	return listed, all
}

// countedOffenders returns the number of offenders, if the summary was made under this very limit.
func (l keyLimit) countedOffenders(s *analyze.Summary) (count int64, counted bool) {
	switch {
	case l.name == LimitMaxKeyMemory && l.most == s.Settings.MaxKeyMemory:
		return s.Oversize.Memory, true
	case l.name == LimitMaxElements && l.most == s.Settings.MaxElements:
		return s.Oversize.Elements, true
	}
	return 0, false
}

// exempts reports whether the allowed keys account for a finding that was made
// with them counted in. It fails if that cannot be told from the finding.
func (c *Checker) exempts(f *finding.Finding) (bool, error) {
	subject := string(f.Subject)
	switch {
	case rules.IsAboutDumps(f.Rule):
		return false, nil
	case f.Rule == rules.SlotSkew || subject == summary.OtherRow:
	case f.Keys == 1 && !strings.Contains(subject, "*"):
		return c.allows([]byte(subject)), nil
	case globs.Cover(c.limits.Allow, subject):
		return true, nil
	case !slices.ContainsFunc(c.limits.Allow, func(glob string) bool { return globs.MayOverlap(globs.LiteralStart(glob), globs.LiteralStart(subject)) }):
		return false, nil
	}
	return false, needDump("of %s cannot tell whether the %s finding on %s is about allowed keys",
		keyname.Display(c.saved), f.Rule, wording.Mention(subject))
}
