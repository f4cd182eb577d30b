package rules

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// The rules ask here first: where it is known what keys are for, that decides the remedy.

// describe says what a family holds. The folded rest is not one sort of key.
func (j *judge) describe(name string, family *aggregate.FamilyStats) content.Description {
	if name == summary.OtherRow {
		return content.Description{}
	}
	return j.describer.Of(family)
}

// ownShrinkAdvice returns the remedy for big keys that their role or format calls for, or "".
// Such keys must not be split, trimmed or deleted from outside.
func (g group) ownShrinkAdvice() string {
	about, owner := g.about, g.about.Owner()
	canClean, cleanup := about.Allows(content.Cleanup)
	canCompress, compress := about.Allows(content.Compress)
	switch {
	case about.Format == content.HyperLogLog:
		return "A HyperLogLog grows no further than this."
	case about.Format == content.Bitmap:
		return "BITCOUNT and BITOP go through all of a bitmap: give BITCOUNT a range, or have the application keep a key for each range of offsets."
	case about.Format == content.Geo:
		return "Bound each GEO search by a small radius and COUNT. If searches stay within a region, have the application keep an index for each."
	case owner == "" && about.Format == content.JSON && g.Worst.Type == parser.TypeZSet:
		return "It keeps documents in order, as a schedule or a timeline does, so it must stay whole. Read it a range at a time."
	case owner == "":
		return ""
	case g.isBacklog():
		return fmt.Sprintf("Check that workers run for it (%s), and add more if they cannot keep up. Each item is a job that has yet to run, so leave them there.", about.Workers())
	case about.HoldsWork() && g.Worst.Elements <= longQueue:
		return "Its jobs carry much data. Have the application pass them an id, and keep the data elsewhere."
	case about.Role == content.Schedule:
		return "These jobs wait for their time, so leave them there. If their number keeps growing, look for jobs that fail and are retried."
	case canClean && about.Role == content.Result:
		return fmt.Sprintf("It records work that is over. If nobody needs that much history, have %s keep less: %s.", owner, cleanup)
	case canCompress && compress != "":
		return fmt.Sprintf("%s reads and writes it whole. Keep less in it, or have it compressed: %s.", owner, compress)
	case about.Role == content.Session || about.Role == content.Cache:
		return owner + " reads and writes it whole, so have the application keep less in it."
	}
	return owner + " manages it, so change its size only through " + owner + "'s settings."
}

// longQueue is the most jobs of a queue that is big only because each of them is.
const longQueue = 100

func (g group) isBacklog() bool {
	// Some frameworks keep all the waiting jobs in one hash, and among many queues the lists of others may join the jobs' family.
	waiting := g.about.Role == content.Queue || g.about.Role == content.Job && (g.Worst.Type == parser.TypeHash || g.Worst.Type == parser.TypeList)
	return waiting && g.Worst.Elements > longQueue
}

// sizeSeverity is lower for keys that are long in a healthy installation too.
func (g group) sizeSeverity() string {
	role := g.about.Role
	return warningIf(role != content.Schedule && role != content.Bookkeeping && (role != content.Result || g.Worst.Type == parser.TypeString))
}

// isMostlyWritten reports whether a key's role is one in which nearly every hit is a write.
func (g group) isMostlyWritten() bool {
	role := g.about.Role
	return g.about.HoldsWork() || role == content.Bookkeeping || role == content.RateLimit || role == content.Lock
}

func (g group) hotWriteAdvice() string {
	const noCopies = "so caching it or reading from replicas does not help. "
	switch g.about.Role {
	case content.RateLimit:
		return "Each request writes a rate limit, " + noCopies + "Find the client that it counts, and turn it away sooner."
	case content.Lock:
		return "Each attempt on a lock is a write, " + noCopies + "Lock smaller things, or wait longer between attempts."
	}
	return g.about.Owner() + " writes it as it works, " + noCopies + "If the server cannot keep up, spread the work over several queues."
}

// leftovers returns the finding on a framework's finished work that never expires, or none.
func (j *judge) leftovers(name string, family *aggregate.FamilyStats, about content.Description) (f finding.Finding, found bool) {
	const fewestKeys, manyKeys = 50, 10_000 // a cap on finished jobs is commonly a thousand
	f.Tally, f.Subject = family.WithoutTTL, keyname.Text(name)
	what := "%s results"
	if about.Role == content.Job { // those that wait have no TTL either, and must have none
		f.Keys = min(f.Keys, arith.Round(about.Leftovers()*float64(family.Keys)))
		f.Memory, what = min(f.Memory, f.Keys*family.WithoutTTL.Average()), "finished %s jobs"
	}
	_, cleanup := about.Allows(content.Cleanup)
	if about.Leftovers() == 0 || f.Keys < fewestKeys || cleanup == "" {
		return f, false
	}
	keys := units.Of(f.Keys, "key")
	if about.Role == content.Job && about.Leftovers() < 1 {
		keys = "About " + keys
	}
	if f.Stake = f.Memory; arith.AtLeast(f.Memory, j.Totals.Memory, 1) {
		f.Severity = warningIf(f.Keys >= manyKeys && arith.AtLeast(f.Memory, j.Totals.Memory, 5))
	}
	f.Message = fmt.Sprintf("%s of %s (%s) are %s that never expire", keys, wording.Mention(name), units.Size(f.Memory), fmt.Sprintf(what, about.Owner()))
	f.Advice = fmt.Sprintf("If nobody needs them for good, %s. That loses their outcomes, and no job that has yet to run.", cleanup)
	return f, true
}
