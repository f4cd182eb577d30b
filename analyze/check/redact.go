package check

import (
	"errors"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// redact hides the names in a summary, in the offenders and in the check so
// far. It comes after the limits were applied, since --allow needs real names.
func (c *Checker) redact(check *Check, s, baseline *analyze.Summary) {
	if c.Redact && !s.Redacted {
		c.names = redact.Names(s)
		for _, found := range c.offenders {
			for i := range found.worst {
				c.names.Key(&found.worst[i])
			}
		}
		check.Filter = filters.Describe(&s.Settings.Filter)
		if check.Sources = aggregate.SourcesOf(s); baseline != nil {
			check.Baseline = redact.Sources(baseline)
		}
	}
	if check.Redacted = s.Redacted; s.Redacted {
		check.Notes = append(check.Notes, aggregate.RedactionNote())
	}
}

// exemptsRedacted is exempts for a finding whose subject may be made up.
func (c *Checker) exemptsRedacted(f finding.Finding) (bool, error) {
	if c.names == nil {
		return c.exempts(&f)
	}
	if name, madeUp := c.names.Real[string(f.Subject)]; madeUp {
		f.Subject = keyname.Text(name)
	}
	exempt, err := c.exempts(&f)
	if err != nil {
		err = errors.New("a saved report cannot tell whether a " + f.Rule + " finding is about allowed keys; give the dump instead")
	}
	return exempt, err
}
