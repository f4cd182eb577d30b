package owner

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
)

// Reassigned returns a test of whether two lists of rules may give an owner
// different keys. They do not if they differ only in lines about other keys, so
// completing an owners file leaves the history of its other owners intact.
func Reassigned(before, after summary.OwnerRules) func(owner string) bool {
	if slices.Equal(before, after) {
		return func(string) bool { return false }
	}
	a, b, known := newIndex(before), newIndex(after), map[string]bool{}
	return func(owner string) bool {
		if owner == summary.Unowned {
			return !slices.Equal(a.sortedGlobs(), b.sortedGlobs()) || !slices.Equal(a.withEarlierOverlaps(a.byOwner[owner]), b.withEarlierOverlaps(b.byOwner[owner]))
		}
		inA, inB := a.rulesOf(owner), b.rulesOf(owner)
		id := fmt.Sprint(inA, inB) // thousands of tenants come from one rule
		if _, ok := known[id]; !ok {
			known[id] = !slices.Equal(a.withEarlierOverlaps(inA), b.withEarlierOverlaps(inB))
		}
		return known[id]
	}
}

type index struct {
	rules     summary.OwnerRules
	globs     []*glob.Glob
	byOwner   map[string][]int // of the rules with a fixed owner
	templates map[int]template // of the others
}

func newIndex(rules summary.OwnerRules) *index {
	x := &index{rules: rules, byOwner: map[string][]int{}, templates: map[int]template{}}
	for i, rule := range rules {
		x.globs = append(x.globs, glob.Compile(rule.Glob))
		if t := templateOf(&rule); t.stars != nil {
			x.templates[i] = t
		} else {
			x.byOwner[rule.Owner] = append(x.byOwner[rule.Owner], i)
		}
	}
	return x
}

func (x *index) sortedGlobs() (globs []string) {
	for _, g := range x.globs {
		globs = append(globs, g.String())
	}
	slices.Sort(globs)
	return globs
}

// rulesOf returns the positions of an owner's rules. One that the rules spell out is not looked for in key names too.
func (x *index) rulesOf(owner string) (positions []int) {
	if positions = x.byOwner[owner]; positions != nil {
		return positions
	}
	for i, t := range x.templates {
		if t.mayGive(owner) {
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	return positions
}

// withEarlierOverlaps returns some rules, each after the globs ahead of it that may take its keys.
func (x *index) withEarlierOverlaps(positions []int) (rules summary.OwnerRules) {
	for _, at := range positions {
		for i, g := range x.globs[:at] {
			if g.MayOverlap(x.globs[at]) {
				rules = append(rules, summary.OwnerRule{Glob: x.rules[i].Glob})
			}
		}
		rules = append(rules, x.rules[at])
	}
	return rules
}
