package rules

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A group is the keys of one family that share a fault.
type group struct {
	*aggregate.Flagged
	pattern string
	family  *aggregate.FamilyStats
	about   content.Description
}

func (g group) subject() keyname.Text {
	if g.Keys == 1 && !g.Worst.Details().NameCut {
		return keyname.Text(g.Worst.Name)
	}
	return keyname.Text(g.pattern)
}

// say words a group: as its one key, or as a count followed by its worst key.
func (g group) say(one, many, worst string) string {
	name := wording.Mention(g.Worst.Name)
	if g.Worst.DB != 0 {
		name += fmt.Sprintf(" (db %d)", g.Worst.DB)
	}
	if g.Keys == 1 {
		return name + " " + one
	}
	return fmt.Sprintf("%s of %s %s (%s in all); %s %s %s",
		units.Of(g.Keys, "key"), wording.Mention(g.pattern), many, units.Size(g.Memory), worst, name+",", one)
}

// coveredBy returns the first of the rules that flags the very same keys.
func (g group) coveredBy(rules ...string) string {
	at := slices.IndexFunc(rules, func(rule string) bool {
		other := g.family.Flagged(rule)
		return other != nil && other.Tally == g.Tally && aggregate.CompareNames(&other.Worst, &g.Worst) == 0
	})
	if at < 0 {
		return ""
	}
	return rules[at]
}

func sizeOf(k *summary.Key) string {
	size := units.Size(k.Memory)
	if k.Rough {
		size = "roughly " + size
	} else if wording.FarApart(k.Memory, k.Allocated) {
		size += " by MEMORY USAGE, " + units.Size(k.Allocated) + " allocated"
	}
	if k.Type == parser.TypeString || k.Elements == summary.Absent {
		return size
	}
	return size + ", " + units.Of(k.Elements, wording.ElementNoun(k))
}
