package rules

import (
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// highestStake ranks first a finding that puts all the others in doubt.
func (j *judge) highestStake() int64 { return arith.Product(j.Totals.Memory, 1<<20) }

var doubleCount = rule{name: DoubleCount, aboutDumps: true, find: func(j *judge) (findings []finding.Finding) {
	for _, c := range aggregate.Copies(j.Sources) {
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Subject: keyname.Text(c.Name), Tally: c.Tally, Stake: j.highestStake(), Message: c.Evidence,
			Advice: "Give one dump of each shard, of one cluster. To compare two nights of one server, use " + wording.Say("package diff") + ".",
		})
	}
	return findings
}}

var missingSlots = rule{name: MissingSlots, aboutDumps: true, lacks: lacksSlots, find: func(j *judge) []finding.Finding {
	evidence, expected := j.MissingSlots()
	f := finding.Finding{Severity: finding.Notice, Subject: "slots", Message: evidence, Advice: "For figures of the whole cluster, give one dump of each shard."}
	if evidence == "" {
		return nil
	} else if !expected {
		f.Severity, f.Stake = finding.Warning, j.highestStake()
		f.Advice = "Compare the dumps with CLUSTER SHARDS. After a failover or resharding, a backup job may be saving the wrong nodes."
	}
	return []finding.Finding{f}
}}
