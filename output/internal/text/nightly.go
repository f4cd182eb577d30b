package text

import (
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Night writes nothing while all is well, and else a message fit for a mail, with what is new first.
func Night(w io.Writer, n *nightly.Night, style view.Style) error {
	p := &page{Style: style}
	if len(n.Alarms) > 0 {
		verdict := "FAILED"
		if !n.Complete {
			verdict = "INCOMPLETE"
		}
		p.line("%s %s: %s (%s)", p.paint(red, verdict), checked(n.Check), view.CountAlarms(n.Alarms), checkedFacts(n.Check))
	}
	firstStanding := slices.IndexFunc(n.Alarms, func(a nightly.Alarm) bool { return !a.New })
	if firstStanding < 0 {
		firstStanding = len(n.Alarms)
	}
	p.alarms("New", n.Alarms[:firstStanding], breachesShown)
	p.alarms("Standing", n.Alarms[firstStanding:], 2)
	p.alarms("Accepted", n.Accepted, breachesShown)
	if len(n.Alarms) > 0 {
		for _, hint := range n.Hints {
			p.line("%s", hint)
		}
		p.line("Details: %s", keyname.Display(n.Page))
	}
	return p.writeTo(w)
}

// alarms lists the first few of each kind of alarm under a heading.
func (p *page) alarms(heading string, alarms []nightly.Alarm, shown int) {
	if p.Rows = shown; len(alarms) > 0 {
		p.line("%s:", p.paint(bold, heading))
	}
	var names []string
	messages := map[string][]string{}
	for i := range alarms {
		a := &alarms[i]
		if messages[a.Alarm] == nil {
			names = append(names, a.Alarm)
		}
		message := a.Message
		if heading == "Standing" && a.Since != 0 {
			message = strings.TrimSuffix(message, ".") + " (since " + units.Date(a.Since) + ")"
		}
		messages[a.Alarm] = append(messages[a.Alarm], message)
	}
	for _, name := range names {
		p.alerts(name, messages[name], int64(len(messages[name])))
	}
}
