package traffic

import (
	"fmt"
	"math"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

const writtenKeyAdvice = "Most of its hits are writes, which no cache or replica takes over. " +
	"Batch them in the application, or spread them over several keys and combine those on reading."

func hotKeyFindings(hot []Key, maxRate float64) []finding.Finding {
	findings := []finding.Finding{}
	for i := range hot {
		key := &hot[i]
		finding := finding.Finding{
			Rule: rules.HotKey, Severity: finding.Warning, Subject: key.Key, Message: describeHot(key, maxRate),
			Advice: rules.HotKeyAdvice, Tally: summary.Tally{Keys: 1}, Stake: key.Hits,
		}
		if 2*key.Reads < key.Hits {
			finding.Advice = writtenKeyAdvice
		}
		if key.Size != nil {
			finding.Memory, finding.Stake = key.Memory, arith.Product(key.Hits, key.Memory)
		}
		findings = append(findings, finding)
	}
	return findings
}

func describeHot(key *Key, maxRate float64) string {
	name := wording.Mention(key.Key)
	if key.DB != 0 {
		name += fmt.Sprint(" in db ", key.DB)
	}
	message := fmt.Sprintf("%s peaks at %s a second, over the limit of %v (%s in all, %s reads)", name,
		units.Of(int64(math.Ceil(key.Peak)), "hit"), maxRate, units.Count(key.Hits), units.Percent(key.Reads, key.Hits))
	switch {
	case key.Size != nil:
		return message + " and takes " + units.Size(key.Memory)
	case key.Absent && key.Reads == key.Hits:
		return message + " and is not in the dump, so its reads may all be misses"
	case key.Absent:
		return message + " and is not in the dump"
	}
	return message
}
