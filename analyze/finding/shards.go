package finding

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
)

// everyFigure is the stake of a finding that puts all the others in doubt.
func (j *judge) everyFigure() int64 { return arith.Product(j.Totals.Memory, 1<<20) }

var doubleCount = rule{name: RuleDoubleCount, find: func(j *judge) (findings []Finding) {
	for _, c := range summary.Copies(j.Sources) {
		findings = append(findings, Finding{
			Severity: Warning, Subject: keyname.Text(c.Name), Tally: c.Tally, Stake: j.everyFigure(), Message: c.Evidence,
			Advice: "Give one dump of each shard, of one cluster. To compare two nights of one server, use rdblens diff.",
		})
	}
	return findings
}}

var missingSlots = acrossSlots(RuleMissingSlots, func(j *judge) []Finding {
	evidence, expected := j.MissingSlots()
	f := Finding{Severity: Notice, Subject: "slots", Message: evidence, Advice: "For figures of the whole cluster, give one dump of each shard."}
	if evidence == "" {
		return nil
	} else if !expected {
		f.Severity, f.Stake = Warning, j.everyFigure()
		f.Advice = "Compare the dumps with CLUSTER SHARDS. After a failover or resharding, a backup job may be saving the wrong nodes."
	}
	return []Finding{f}
})
