// Package owner assigns keys to teams or tenants by their names.
package owner

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/keyname"
)

// maxRules is the most rules that there may be.
const maxRules = 50_000

var reference = regexp.MustCompile(`\$(\d+|\{\d+\})`)

// A template is an owner's name, cut at its references to stars.
type template struct {
	texts       []string // one more than stars
	stars       []int    // from 0
	highestStar int      // from 1, so the glob must have that many
}

func templateOf(r *summary.OwnerRule) template {
	if !strings.Contains(r.Owner, "$") {
		return template{texts: []string{r.Owner}}
	}
	t := template{texts: reference.Split(r.Owner, -1)}
	for _, text := range reference.FindAllString(r.Owner, -1) {
		n, _ := strconv.Atoi(strings.Trim(text, "${}"))
		t.stars, t.highestStar = append(t.stars, n-1), max(t.highestStar, n)
	}
	return t
}

func validate(r *summary.OwnerRule) error {
	switch t := templateOf(r); {
	case r.Owner == "" || keyname.Printable(r.Owner) != r.Owner:
		return errors.New("the owner is empty, or holds characters that cannot be shown")
	case len(r.Owner) > longestName:
		return fmt.Errorf("the owner is longer than %d bytes", longestName)
	case slices.Contains(t.stars, -1):
		return errors.New("$0 stands for nothing; $1 is what the first * matched")
	case t.highestStar > 0 && t.highestStar > glob.Compile(r.Glob).Stars():
		return fmt.Errorf("the glob has no * for $%d to stand for", t.highestStar)
	}
	return nil
}

// Validate returns an error for a rule that makes no sense.
func Validate(r summary.OwnerRules) error {
	if len(r) > maxRules {
		return fmt.Errorf("there are more than %d rules", maxRules)
	}
	for i := range r {
		if err := validate(&r[i]); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return nil
}

func (t template) mayGive(owner string) bool {
	if t.stars == nil {
		return t.texts[0] == owner
	}
	return strings.HasPrefix(owner, t.texts[0]) && strings.HasSuffix(owner, t.texts[len(t.stars)])
}

// MayGive reports whether any key could have an owner.
func MayGive(r summary.OwnerRules, owner string) bool {
	return owner == summary.Unowned || slices.ContainsFunc(r, func(rule summary.OwnerRule) bool { return templateOf(&rule).mayGive(owner) })
}
