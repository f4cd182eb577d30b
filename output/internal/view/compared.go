package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// Outcomes lists what may become of a key, in the order in which that is shown.
var Outcomes = []diff.Outcome{diff.Same, diff.Added, diff.Removed, diff.Expired, diff.Changed, diff.TTLChanged, diff.NotCompared, diff.Unknown}

// Outcome names an outcome in words.
func Outcome(o diff.Outcome) string {
	return cmp.Or(map[diff.Outcome]string{diff.TTLChanged: "TTL changed", diff.NotCompared: "not compared"}[o], o.String())
}

// Verdict gives the result of a comparison key by key, as a word or two and then the figures behind them.
func Verdict(d *diff.Diff) (title, detail string) {
	c := d.Compared
	var counts []string
	for _, o := range Outcomes {
		if keys := *c.Of(o); keys > 0 {
			counts = append(counts, units.Count(keys)+" "+Outcome(o))
		}
	}
	switch detail = strings.Join(counts, ", "); {
	case !d.Complete:
		return "Incomplete", "of the keys that could be read, " + cmp.Or(detail, "there are none")
	case c.Differing() > c.NotCompared:
		return "Different", detail
	case detail == "" && d.Filter != "":
		return "Nothing to compare", "no key on either side passes the filters"
	case !c.Identical:
		return "Not proven the same", detail
	case c.Same+c.Expired == 0:
		return "Nothing to compare", "neither side has any keys"
	case c.Same == 0:
		return "All expired", "NEW has no keys, and every key of OLD was due by then"
	}
	detail = units.Of(c.Same, "key") + " with the same type, value and deadline"
	if c.TTLToleranceMs > 0 {
		detail += fmt.Sprintf(" (to within %v)", time.Duration(c.TTLToleranceMs)*time.Millisecond)
	}
	if c.Expired > 0 {
		detail += ", and " + units.Count(c.Expired) + " expired"
	}
	return "Identical", detail
}

// DifferingFamilies returns the families with keys that are not the same: those with most removed or changed first.
func DifferingFamilies(d *diff.Diff) []diff.PatternChange {
	rows := slices.DeleteFunc(slices.Clone(d.Patterns), func(row diff.PatternChange) bool { return row.Differing()+row.Expired == 0 })
	slices.SortStableFunc(rows, func(a, b diff.PatternChange) int {
		return cmp.Or(cmp.Compare(b.Removed+b.Changed, a.Removed+a.Changed), cmp.Compare(b.Differing(), a.Differing()), cmp.Compare(b.Expired, a.Expired))
	})
	return rows
}

// Examples returns up to n keys of each outcome but for those that expired, the gravest first.
func Examples(d *diff.Diff, n int) []diff.Difference {
	shown := map[diff.Outcome]int{}
	return slices.DeleteFunc(slices.Clone(d.Compared.Examples), func(e diff.Difference) bool {
		shown[e.Change]++
		return e.Change == diff.Expired || shown[e.Change] > n
	})
}

// Difference says in what a key differs, and never shows its value.
func Difference(e *diff.Difference) string {
	deadline := func(ms *int64) string {
		if ms == nil {
			return "never"
		}
		return Minute(summary.Time(*ms / 1000))
	}
	switch was, is := e.ExpiresMsBefore, e.ExpiresMsAfter; {
	case e.Change == diff.TTLChanged && was != nil && is != nil:
		ms, way := *is-*was, "later"
		if *is < *was {
			ms, way = -ms, "sooner"
		}
		if uint64(ms) < 1000 {
			return fmt.Sprintf("expires %d ms %s", ms, way)
		}
		return "expires " + units.Span(int64(uint64(ms)/1000)) + " " + way
	case e.Change == diff.TTLChanged:
		return "expires " + deadline(was) + " → " + deadline(is)
	case e.Reason == diff.ReasonType:
		return "was " + keyname.Printable(e.TypeBefore)
	case e.Reason == diff.ReasonGroups:
		return "consumer groups"
	case e.Reason == diff.ReasonDeliveryCounts:
		return "only delivery counts, which logs and replicas can miss"
	case e.Reason == diff.ReasonFieldTTLs:
		return "field TTLs"
	case e.Reason == diff.ReasonValue && e.ElementsBefore != nil && e.ElementsAfter != nil && *e.ElementsBefore != *e.ElementsAfter:
		return "length " + CountChange(*e.ElementsBefore, *e.ElementsAfter)
	}
	return e.Reason
}
