package savings

import (
	"fmt"
	"regexp"
	"slices"
)

var trim = measure{name: "trim", effort: Command, deletesData: true, forSubject: trimSteps}

// plainName matches a name that needs no quotes in redis-cli.
var plainName = regexp.MustCompile(`^[\w:.{}/-]+$`)

func trimSteps(p *pricer, s *subject) []*proposal {
	const mostCommands = 5
	// Before MINID there was only MAXLEN, which on a stream that grows meanwhile trims entries that are still unread.
	lacksMinID := func(s *shard) bool { return s.release == "redis-5.0" || s.release == "redis-6.0" }
	if !s.ownsValues() || slices.ContainsFunc(p.shards, lacksMinID) {
		return nil
	}
	step := &proposal{keys: where(s.keys, func(k *key) bool { return k.acknowledged > 0 }), apply: func(_ *key, c *change) { c.trim = true }}
	step.Title = "Trim acknowledged entries of"
	step.How = "Run XTRIM KEY MINID ID on each stream. ID is the lowest, over its groups, of the first pending entry (XPENDING KEY GROUP) " +
		"or else of the last one delivered (XINFO GROUPS KEY)."
	step.Cost = "Entries that every group has acknowledged are lost. Safe if nobody reads the stream outside a group, replays it, or will add a group that starts in the past."
	// A command for one database or server could trim a namesake in another.
	if p.redactor == nil && len(step.keys) <= mostCommands && countOf(step.keys) == float64(len(step.keys)) && len(p.shards) == 1 &&
		!slices.ContainsFunc(step.keys, func(k *key) bool { return k.DB != 0 || k.nameLen > len(k.Name) || !plainName.Match(k.Name) }) {
		for _, k := range step.keys {
			step.Commands = append(step.Commands, fmt.Sprintf("XTRIM %s MINID %s", k.Name, k.firstKept))
		}
		slices.Sort(step.Commands)
	}
	return []*proposal{step}
}
