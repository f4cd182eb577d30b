package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/wording"
)

// Budgets are the most memory that each owner's keys may take. 0 is no limit.
type Budgets map[string]int64

// EveryOwner holds the budget of the owners that have none of their own. Unowned keys are not among them.
const EveryOwner = ""

func (b Budgets) of(name string) int64 {
	if most, ok := b[name]; ok || name == summary.Unowned {
		return most
	}
	return b[EveryOwner]
}

// validate returns an error for a budget that no key could count towards, and so could never be breached.
func (b Budgets) validate(rules summary.OwnerRules) error {
	for _, name := range slices.Sorted(maps.Keys(b)) {
		if name != EveryOwner && !owner.MayGive(rules, name) {
			return fmt.Errorf("%s: the owners file has no owner %s", wording.Say("Limits.OwnerBudgets"), wording.Mention(name))
		}
	}
	return nil
}

// judgeOwners must come before redaction. An owner that is not counted exactly passes only if its upper bound does.
func (c *Checker) judgeOwners(check *Check, s *analyze.Summary) error {
	budgets := c.limits.OwnerBudgets
	if len(budgets) == 0 || !s.KnowsOwners() && !s.Complete() {
		return nil
	} else if !s.KnowsOwners() {
		return errors.New(wording.Say("Limits.OwnerBudgets") + " needs " + wording.Say("rules in Settings.Owners") + ", or reports that were all saved with it")
	} else if err := budgets.validate(s.Settings.Owners); err != nil && !s.Redacted {
		return err
	}
	o, listed := s.Owners, s.Owners.ByName()
	var breaches []Breach
	hold := func(name string, memory, missed, most int64) {
		switch {
		case most == 0:
		case memory > most:
			breaches = append(breaches, newBreach(name, memory, most, "%s takes %s", wording.Mention(name), sizeOver(memory, most)))
		case memory+missed > most:
			breaches = append(breaches, newBreach(name, summary.Absent, most,
				"%s is not counted exactly, and may take up to %s", wording.Mention(name), sizeOver(memory+missed, most)))
		}
	}
	shown := func(name string, fromNames bool, position int) string {
		if fromNames && c.Redact && !s.Redacted {
			return redact.Owner(position)
		}
		return name
	}
	for i, row := range o.Rows {
		hold(shown(string(row.Name), row.FromNames, i), row.Memory, row.Missed, budgets.of(string(row.Name)))
	}
	hold(summary.Unowned, o.Unowned.Memory, 0, budgets.of(summary.Unowned))
	hold(summary.OtherRow, 0, o.Bound, budgets[EveryOwner])
	for i, name := range slices.Sorted(maps.Keys(budgets)) {
		if _, ok := listed[name]; !ok && name != EveryOwner {
			if s.Redacted {
				return needDump("is redacted, and has no owner %s", wording.Mention(name))
			}
			name, most := shown(name, true, len(o.Rows)+i), budgets[name]
			if hold(name, 0, o.Bound, most); o.Bound == 0 { // a rule with $1 can give any name, so a mistyped one passes validate
				check.Notes = append(check.Notes, wording.Mention(name)+" has a budget, but no keys.")
			}
		}
	}
	check.recordAll(LimitMaxOwnerMemory, breaches)
	return nil
}
