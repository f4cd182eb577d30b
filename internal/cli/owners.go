package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// ownersFlag may differ for the reports of earlier nights, which keep the owners that they were saved with.
const ownersFlag = "owners"

// readOwners reads the file that --owners names, and holds --owner against it.
func (c *call) readOwners() error {
	s := &c.settings
	if !c.flags.Changed(ownersFlag) {
		return nil
	}
	if err := c.refuseOverwriting(c.ownersPath); err != nil {
		return err
	}
	file, err := os.Open(c.ownersPath)
	if err != nil {
		return err
	}
	defer file.Close()
	if s.Owners, err = owner.Read(file); err != nil {
		return usagef("--owners %s: %w", keyname.Display(c.ownersPath), err)
	}
	for i, name := range s.Filter.Owners {
		if s.Filter.Owners[i], err = c.ownerNamed(name); err != nil {
			return err
		}
	}
	return nil
}

// ownerNamed returns the owner that was typed, as it is or as reports show it, if the owners file can give it.
func (c *call) ownerNamed(typed string) (string, error) {
	candidates := keyname.Candidates(typed)
	if at := slices.IndexFunc(candidates, func(name string) bool { return owner.MayGive(c.settings.Owners, name) }); at >= 0 {
		return candidates[at], nil
	}
	names := owner.NewAssigner(c.settings.Owners).Fixed()
	if len(names) > 12 {
		names = append(names[:12:12], "…")
	}
	return "", usagef("the owners file has no owner %s; it has %s", wording.Mention(typed), strings.Join(names, ", "))
}

func budgetValue(budgets *check.Budgets) flagValue {
	return flagValue{placeholder: "[OWNER=]SIZE", set: func(text string) (err error) {
		at := strings.LastIndexByte(text, '=')
		name := strings.TrimSpace(text[:max(at, 0)])
		if name == "*" {
			name = check.EveryOwner
		} else if at >= 0 && name == "" {
			return errors.New("the owner is missing")
		}
		if *budgets == nil {
			*budgets = check.Budgets{}
		}
		(*budgets)[name], err = units.ParseSize(text[at+1:])
		return err
	}}
}

// withoutOwners returns a note if --owners was given in vain.
func (c *call) withoutOwners(anyInputHasThem bool) []string {
	if anyInputHasThem || c.settings.Owners == nil {
		return nil
	}
	return []string{"The reports were saved without --owners, so their owners are unknown. Give the dumps to see them."}
}
