package text

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// breachesShown is how many breaches of one limit fit in an alert.
const breachesShown = 5

// Check writes the verdict in its first line, and then a line for each of
// the worst breaches. Lines are not wrapped, since most go into an alert.
func Check(w io.Writer, check *check.Check, style view.Style) error {
	p := &page{Style: style}
	p.Rows = cmp.Or(p.Rows, breachesShown)
	p.verdict(check)
	damaged := view.Damage(slices.Concat(check.Sources, check.Baseline))
	p.alerts("damaged", damaged, int64(len(damaged)))
	for _, limit := range check.Limits {
		var messages []string
		for _, breach := range check.Breaches {
			if breach.Limit == limit.Limit {
				messages = append(messages, breach.Message)
			}
		}
		p.alerts(limit.Limit, messages, limit.Breaches)
	}
	p.alerts("note", check.Notes, int64(len(check.Notes)))
	return p.writeTo(w)
}

func checked(check *check.Check) string {
	if len(check.Sources) == 1 {
		return keyname.Display(check.Sources[0].Name)
	}
	return units.Of(int64(len(check.Sources)), "dump")
}

func checkedFacts(check *check.Check) string {
	keys := units.Of(check.Totals.Keys, "key")
	if check.Filter != "" {
		keys += " passing " + check.Filter
	}
	facts := []string{keys, view.Memory(check.Totals.Memory, check.Totals.Rough > 0) + view.AllocatedSuffix(check.Totals.Memory, check.Totals.Allocated)}
	if check.SavedAt != 0 {
		facts = append(facts, "saved "+view.Minute(check.SavedAt))
	}
	return strings.Join(facts, ", ")
}

func (p *page) verdict(check *check.Check) {
	subject, found, breaches := checked(check), checkedFacts(check), units.Of(check.BreachCount, "breach")
	switch {
	case !check.Complete && analyze.Scanned(check.Sources).Complete():
		p.line("%s %s: whole, with %s, but the baseline could not be read (%s)", p.paint(red, "INCOMPLETE"), subject, breaches, found)
	case !check.Complete && check.BreachCount == 0:
		p.line("%s %s: could not be verified (read %s)", p.paint(red, "INCOMPLETE"), subject, found)
	case !check.Complete:
		p.line("%s %s: %s in what could be read (%s)", p.paint(red, "INCOMPLETE"), subject, breaches, found)
	case !check.OK:
		p.line("%s %s: %s (%s)", p.paint(red, "FAILED"), subject, breaches, found)
	default:
		p.line("%s %s: %s", p.paint(green, "OK"), subject, found)
	}
}

// alerts writes the first messages under a label, and says how many there are in all.
func (p *page) alerts(label string, messages []string, count int64) {
	label = p.paint(yellow, label+":")
	messages = lists.Head(messages, p.rows())
	for _, message := range messages {
		p.line("  %s %s", label, message)
	}
	if more := count - int64(len(messages)); more > 0 {
		p.line("  %s and %s more, %s in all", label, units.Count(more), units.Count(count))
	}
}
