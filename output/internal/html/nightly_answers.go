package html

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// answers is the first screen, in words for someone who does not know Redis.
func (p nightPage) answers() web.HTML {
	var answers []web.Answer
	for i, question := range []struct {
		text   string
		answer func() web.Answer
	}{
		{"Is the backup good?", p.isGood}, {"How full are we?", p.howFull}, {"What grew?", p.whatGrew},
		{"Who owns it?", p.whoOwns}, {"What could be saved?", p.whatToSave}, {"What should we buy?", p.whatToBuy},
	} {
		answer := web.Answer{Text: "Not known", Detail: "It takes a backup that can be read."}
		if i == 0 || p.Complete {
			answer = question.answer()
		}
		answer.Question = question.text
		answers = append(answers, answer)
	}
	return web.Answers(answers...)
}

func shortName(name keyname.Text) web.HTML {
	return web.F(`<bdi class="name">%s</bdi>`, web.Clip(keyname.Display(string(name)), 48))
}

func (p nightPage) raised(alarms ...string) bool {
	return slices.ContainsFunc(p.Alarms, func(a nightly.Alarm) bool { return slices.Contains(alarms, a.Alarm) })
}

func (p nightPage) isGood() web.Answer {
	no := func(text string, detail web.HTML) web.Answer {
		return web.Answer{Tone: web.Bad, Text: text, Detail: detail, Section: "alarms"}
	}
	spoilt := slices.IndexFunc(p.Alarms, func(a nightly.Alarm) bool { return a.SpoilsBackup() })
	switch {
	case !p.Complete:
		return no("No", "It is missing or damaged, so do not rely on it."+
			web.If(p.LastWhole != 0, web.F(" The last one that could be read is from %s.", units.Date(p.LastWhole))))
	case p.LastGood() != 0:
		return no("No, data is missing", web.F("It can be read, but lacks data that the backup of %s had. Keep that one.", units.Date(p.LastGood())))
	case p.raised(check.LimitMaxAge, nightly.AlarmStaleShard):
		return no("No, it is out of date", "It can be read, but all or part of it may not be recent.")
	case spoilt >= 0:
		return no("No", web.Sentence(web.Clip(p.Alarms[spoilt].Message, 200)))
	}
	return web.Answer{Tone: web.Good, Text: "Yes", Detail: web.F("It was read to its end, and holds %s in %s.%s", units.Of(p.Report.Totals.Keys, "record"),
		units.Of(int64(len(p.Report.Sources)), "file"), web.If(p.Growth != nil, " No loss of data shows."))}
}

func (p nightPage) howFull() web.Answer {
	who := "The server"
	if len(p.Report.Sources) > 1 {
		who = "The fullest server"
	}
	a := web.Answer{Section: "forecast"}
	if p.MaxMemory == 0 {
		a.Text, a.Detail = units.Size(p.Used)+" in use", web.F("%s's limit was not given (<code>%s</code>), so when it runs out is not known.", who, wording.Say("nightly.Options.MaxMemory"))
		return a
	}
	a.Text, a.Tone = fmt.Sprintf("%d%% full", 100*p.Used/p.MaxMemory), web.Good
	a.Detail = web.F("%s uses %s of %s. ", who, units.Size(p.Used), units.Size(p.MaxMemory))
	switch days := p.DaysUntilFull; {
	case p.IsFull():
		a.Tone, a.Detail = web.Bad, a.Detail+"It has no room left, so it refuses new data or drops old."
	case days != nil:
		a.Text += ", " + units.Of(*days, "day") + " left"
		if a.Detail += web.F("At this pace it runs out on %s.", units.Date(p.Trend.FullAt)); p.raised(nightly.AlarmFull) {
			a.Tone = web.Bad
		} else if *days <= 90 {
			a.Tone = web.Warning
		}
	case p.Trend.Outlook == trend.OutlookShort:
		a.Tone, a.Detail = web.Plain, a.Detail+"It takes a few more nights to tell when it runs out."
	default:
		a.Detail += "At this pace it does not run out."
	}
	return a
}

func (p nightPage) whatGrew() web.Answer {
	d := p.Growth
	if d == nil {
		return web.Answer{Text: "Not known yet", Detail: "It takes a second night to compare with."}
	}
	gain, span := d.After.Memory-d.Before.Memory, "today"
	if days := int64(p.SavedAt-d.Since+units.Day/2) / units.Day; days > 0 {
		span = "in " + units.Of(days, "day")
	}
	a := web.Answer{Text: view.SignedSize(gain) + " " + span, Detail: web.F("The data went from %s to %s.", units.Size(d.Before.Memory), units.Size(d.After.Memory))}
	if gain == 0 {
		a.Text, a.Detail = "Nothing", web.F("The data takes %s, as it did on %s.", units.Size(d.After.Memory), units.Date(d.Since))
	}
	if rows := d.Patterns; len(rows) > 0 {
		first, last := &rows[0], &rows[len(rows)-1]
		a.Detail += web.If(first.Bytes() > 0, web.F(" %s grew most, by %s.", shortName(first.Pattern), units.Size(first.Bytes())))
		a.Detail += web.If(-last.Bytes() > max(first.Bytes(), 0), web.F(" %s shrank by %s.", shortName(last.Pattern), units.Size(-last.Bytes())))
		a.Section = "growth"
	}
	if p.raised(nightly.AlarmGrowth) {
		a.Tone = web.Warning
	}
	return a
}

func (p nightPage) whoOwns() web.Answer {
	r := p.Report
	share := func(memory int64) string { return units.Percent(memory, r.Totals.Memory) }
	named := slices.DeleteFunc(slices.Clone(r.Owners), func(row analyze.OwnerRow) bool { return row.Rest || row.Keys == 0 })
	if len(named) == 0 {
		a := web.Answer{Text: "No owners named", Detail: web.F("Teams can be named in a file (<code>%s</code>).", wording.Say("Settings.Owners"))}
		if len(r.Patterns) > 0 {
			a.Section, a.Detail = "memory", web.F("The largest part is %s, with %s. ", shortName(r.Patterns[0].Pattern), share(r.Patterns[0].Memory))+a.Detail
		}
		return a
	}
	a := web.Answer{Text: web.Clip(keyname.Display(string(named[0].Owner)), 24) + ", " + share(named[0].Memory), Section: "owners"}
	a.Detail = web.F("That is %s", units.Size(named[0].Memory))
	for i, row := range named[1:min(len(named), 3)] {
		a.Detail += web.F("%s %s (%s)", []string{", ahead of", " and"}[i], shortName(row.Owner), share(row.Memory))
	}
	unowned := r.Owners[len(r.Owners)-1]
	a.Detail += "." + web.If(unowned.Keys > 0, web.F(" %s has no owner.", share(unowned.Memory)))
	if 2*unowned.Memory > r.Totals.Memory {
		a.Text = share(unowned.Memory) + " has no owner"
		a.Detail = web.F("The largest part of that is %s. The largest owner is %s, with %s.", shortName(r.Unowned[0].Pattern), shortName(named[0].Owner), share(named[0].Memory))
	}
	if p.raised(check.LimitMaxOwnerMemory) {
		a.Tone, a.Detail = web.Warning, a.Detail+" A budget is exceeded."
	}
	return a
}

func (p nightPage) whatToSave() web.Answer {
	plan := p.Savings
	if plan == nil {
		return web.Answer{Text: "Not known", Detail: "It takes the backup itself, and this was a saved report."}
	}
	a := web.Answer{Text: "Nothing much", Detail: "No change frees much and keeps all the data."}
	if groups := view.StepGroups(plan); len(plan.Steps) > 0 {
		a.Section = groups[slices.IndexFunc(groups, func(group view.StepGroup) bool { return len(group.Steps) > 0 })].ID
	}
	if at := slices.IndexFunc(plan.Steps, func(s savings.Step) bool { return s.InTotal }); at >= 0 {
		effort := map[savings.Effort]string{savings.Code: "a change to the application", savings.Setting: "a change of settings", savings.Command: "a command", savings.Restart: "a restart"}
		a.Text = units.Size(plan.Total) + ", or " + units.Percent(plan.Total, plan.RestoreBytes)
		a.Detail = web.F("That deletes nothing. The largest step frees %s, and takes %s.", units.Size(plan.Steps[at].Bytes), effort[plan.Steps[at].Effort])
	}
	a.Detail += web.If(plan.TotalWithDeletions > plan.Total, web.F(" Deleting old data too would free %s in all.", units.Size(plan.TotalWithDeletions)))
	return a
}

func (p nightPage) whatToBuy() web.Answer {
	now, machines := &p.Capacity.Machine, "A machine"
	if servers := len(p.Report.Sources); servers > 1 {
		machines = fmt.Sprintf("Each of the %d machines", servers)
	}
	a := web.Answer{Text: units.Size(now.RAM) + " of RAM", Section: "machine"}
	a.Detail = web.F("%s needs that for today's data, with room to spare.", machines)
	if later := p.InAYear; later != nil {
		a.Text = units.Size(later.RAM) + " of RAM"
		a.Detail = web.F("%s needs that to last a year at this pace, with its limit set to %s.", machines, units.Size(later.MaxMemory)) +
			web.If(later.RAM > now.RAM, web.F(" Today's data needs %s.", units.Size(now.RAM)))
	}
	if p.LastsAYear() {
		a.Tone, a.Text = web.Good, "Nothing this year"
		a.Detail = web.F("The present limit lasts a year at this pace. %s needs %s of RAM for today's data.", machines, units.Size(now.RAM))
	}
	if p.Capacity.Doubt != "" {
		a.Tone, a.Detail = web.Warning, a.Detail+" Some of the data could not be sized."
	}
	return a
}
