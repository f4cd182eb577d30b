package finding

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/content"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A group is the keys of one family that share a fault.
type group struct {
	*summary.Flagged
	pattern string
	family  *summary.FamilyStats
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
	name := summary.Mention(g.Worst.Name)
	if g.Worst.DB != 0 {
		name += fmt.Sprintf(" (db %d)", g.Worst.DB)
	}
	if g.Keys == 1 {
		return name + " " + one
	}
	return fmt.Sprintf("%s of %s %s (%s in all); %s %s %s",
		units.Of(g.Keys, "key"), summary.Mention(g.pattern), many, units.Size(g.Memory), worst, name+",", one)
}

// coveredBy returns the first of the rules that flags the very same keys.
func (g group) coveredBy(rules ...string) string {
	at := slices.IndexFunc(rules, func(rule string) bool {
		other := g.family.Flagged(rule)
		return other != nil && other.Tally == g.Tally && summary.CompareNames(&other.Worst, &g.Worst) == 0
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
	} else if summary.FarApart(k.Memory, k.Allocated) {
		size += " by MEMORY USAGE, " + units.Size(k.Allocated) + " allocated"
	}
	if k.Type == parser.TypeString || k.Elements == summary.Absent {
		return size
	}
	return size + ", " + units.Of(k.Elements, k.ElementNoun())
}
