package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

var encoding = rule{
	name:  Encoding,
	reach: func(*Tester) thresholds { return thresholds{extra: true} },
	test: func(t *Tester, k *summary.Key) {
		if packing := &k.Extra.Packing; packing.JustPast != redisconf.NoLimit {
			sum := t.stats.FlagKey(packing.JustPast.String(), k, packing.MemorySaving)
			sum.Needs = max(sum.Needs, memory.LimitNeeded(packing))
		}
	},
	find: findPackable,
}

func worthPacking(keys, saving, of int64) bool {
	const fewestKeys, worthwhile = 10, 1 << 20
	return keys >= fewestKeys && (saving >= worthwhile || arith.AtLeast(saving, of, 10))
}

// findPackable gives every family that is past one setting the same value for
// it, so that one command does not undo another.
func findPackable(j *judge) (findings []finding.Finding) {
	bySetting := map[string][]group{}
	for _, g := range j.groups[Encoding] {
		bySetting[g.Flag] = append(bySetting[g.Flag], g)
	}
	for _, flag := range slices.Sorted(maps.Keys(bySetting)) {
		var limit redisconf.Limit
		if limit.UnmarshalText([]byte(flag)) != nil {
			continue
		}
		groups, needs := worthwhileGroups(bySetting[flag], j.Totals.Memory), int64(0)
		for _, g := range groups {
			needs = max(needs, g.Needs)
		}
		for _, g := range groups {
			source := j.sourceOf(&g.Worst)
			name := memory.Directive(limit, source.Model.Name)
			f := finding.Finding{
				Severity: finding.Notice, Subject: g.subject(), Tally: g.Tally, Stake: g.Stake,
				Message: fmt.Sprintf("%s of %s are just past %s (%d); packed, they would take %s less (%s)", units.Of(g.Keys, "key"),
					wording.Mention(g.pattern), name, j.Settings.Sizing.Config.Limits()[limit], units.Size(g.Stake), units.Percent(g.Stake, g.Memory)),
				Advice: fmt.Sprintf("Raise %s to %d, in the config file too. Keys are packed again at the next restart, "+
					"and commands on them get a little slower.", name, needs),
				Command: fmt.Sprintf("%s CONFIG SET %s %d", client(source), name, needs),
			}
			// Setting the limit to what these keys need would lower it.
			if proven := j.Restore.AssumedLimits[limit]; proven >= needs {
				f.Advice, f.Command = fmt.Sprintf("Other keys show that %s is already %d or more. If the config file says so too, "+
					"these are packed at the next restart.", name, proven), ""
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// worthwhileGroups returns the groups that are worth packing alone, and the others too if they are together.
func worthwhileGroups(groups []group, allMemory int64) (worthwhile []group) {
	var keys, saving int64
	for _, g := range groups {
		if worthPacking(g.Keys, g.Stake, g.family.Memory) {
			worthwhile = append(worthwhile, g)
		} else {
			keys, saving = keys+g.Keys, saving+g.Stake
		}
	}
	if worthPacking(keys, saving, allMemory) {
		return groups
	}
	return worthwhile
}
