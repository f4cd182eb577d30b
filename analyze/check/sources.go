package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// clockSkew is how far ahead of this machine's clock a server's may be.
const clockSkew = time.Hour

// judgeShards asks whether each shard is there, and only once.
func (c *Checker) judgeShards(check *Check, s *analyze.Summary) {
	copies := aggregate.Copies(s.Sources)
	if want, have := c.limits.ExpectSources, len(s.Sources); want > 0 {
		breach := newBreach(wholeSnapshot, have, want, "found %s, expected %d", units.Of(int64(have), "dump"), want)
		// Another night of one shard must not stand in for a shard that is missing.
		if distinct := have - len(copies); have == want && !c.limits.AllowDuplicates {
			breach = newBreach(wholeSnapshot, distinct, want, "the %d dumps seem to come from only %s", have, units.Of(int64(distinct), "server"))
		}
		check.recordAll(LimitExpectSources, breachIf(breach.Value != breach.Allowed, breach))
	}
	var missing, twice []Breach
	evidence, expected := s.MissingSlots()
	if evidence != "" {
		missing = append(missing, newBreach(wholeSnapshot, 1, 0, "%s", evidence))
	}
	for _, dump := range copies {
		twice = append(twice, newBreach(dump.Name, dump.Keys, 0, "%s", dump.Evidence))
	}
	apply := func(rule string, breaches []Breach, allowed bool) {
		for i := range breaches {
			if breaches[i].Rule = rule; allowed && i == 0 {
				check.Notes = append(check.Notes, breaches[i].Message+".")
			}
		}
		if !allowed && !c.limits.FailsOn(rule, finding.Warning) && (len(s.Sources) > 1 || breaches != nil) {
			check.recordAll(rule, breaches)
		}
	}
	apply(rules.MissingSlots, missing, c.limits.AllowMissingSlots || expected || c.limits.ExpectSources == 1)
	apply(rules.DoubleCount, twice, c.limits.AllowDuplicates)
}

func (c *Checker) judgeSources(check *Check, s *analyze.Summary, now time.Time) {
	// A damaged source has failed already, and what it seems to lack says nothing more.
	each := func(judge func(*aggregate.SourceSummary) []Breach) (breaches []Breach) {
		for i := range s.Sources {
			if s.Sources[i].Error == "" {
				breaches = append(breaches, judge(&s.Sources[i])...)
			}
		}
		return breaches
	}
	if least, keys := c.limits.MinKeys, restored(s).Keys; least > 0 {
		breaches := breachIf(keys < least && s.Complete(),
			newBreach(wholeSnapshot, keys, least, "found %s to restore, expected at least %s", units.Of(keys, "key"), units.Count(least)))
		if len(s.Sources) > 1 {
			breaches = append(breaches, each(emptyDump)...)
		}
		check.recordAll(LimitMinKeys, breaches)
	}
	if expired := s.Totals.Expired; 2*expired > s.Totals.Keys {
		check.Notes = append(check.Notes, fmt.Sprintf("%s of the keys had expired at the save, and would not be restored.", units.Count(expired)))
	}
	if c.limits.MaxAge > 0 {
		breaches := each(func(source *aggregate.SourceSummary) []Breach { return staleDump(source, now, c.limits.MaxAge) })
		slices.SortStableFunc(breaches, func(a, b Breach) int { return cmp.Compare(b.Value, a.Value) })
		check.recordAll(LimitMaxAge, breaches)
	}
	if most := c.limits.MaxSpread; most > 0 && len(s.Sources) > 1 {
		var breaches []Breach
		for _, dump := range s.Stale(most) {
			if tooOld := c.limits.MaxAge > 0 && now.Unix()-int64(dump.SavedAt) > int64(c.limits.MaxAge/time.Second); !tooOld {
				breaches = append(breaches, newBreach(dump.Name, dump.Behind, int64(most/time.Second), "%s", dump.Evidence))
			}
		}
		check.recordAll(LimitMaxSpread, breaches)
	}
	if !c.limits.AllowUnverified {
		check.recordAll(LimitUnverified, each(c.unverifiedDump))
	}
	if breaches := each(refusedDump); len(breaches) > 0 || s.Settings.Sizing.NamesServer() {
		check.recordAll(LimitTarget, breaches)
	}
	if slices.ContainsFunc(s.Sources, func(source aggregate.SourceSummary) bool { return source.Error == "" && source.LacksWrites() }) {
		check.Notes = append(check.Notes, aggregate.AOFNote())
	}
}

func emptyDump(s *aggregate.SourceSummary) []Breach {
	if s.KeysRead == 0 {
		return []Breach{newBreach(s.Name, 0, 1, "%s is empty", wording.Mention(s.Name))}
	}
	// Reports of format 1 lack Expired, so there a restore total of 0 tells.
	return breachIf(s.Expired == s.KeysRead || s.Keys == s.KeysRead && s.RestoreBytes == 0, newBreach(s.Name, 0, 1, "%s would restore nothing: all its keys had expired at the save", wording.Mention(s.Name)))
}

func staleDump(s *aggregate.SourceSummary, now time.Time, limit time.Duration) []Breach {
	name, age, most := wording.Mention(s.Name), now.Unix()-int64(s.SavedAt), int64(limit/time.Second)
	switch {
	case s.SavedAt == 0:
		return []Breach{newBreach(s.Name, summary.Absent, most, "%s does not record when it was saved, so it may be stale", name)}
	case -age > int64(clockSkew/time.Second):
		return []Breach{newBreach(s.Name, age, most, "%s is dated %s ahead (%s), so a clock is wrong and it may be stale",
			name, units.Span(-age), units.Time(int64(s.SavedAt)))}
	}
	return breachIf(age > most, newBreach(s.Name, age, most, "%s is stale: saved %s ago (%s), over %s",
		name, units.Span(age), units.Time(int64(s.SavedAt)), units.Span(most)))
}

func (c *Checker) unverifiedDump(s *aggregate.SourceSummary) []Breach {
	if s.LacksWrites() && !c.limits.SnapshotOnly {
		return []Breach{newBreach(s.Name, 1, 0, "%s is only the snapshot that opens an append-only file; later writes were not read", wording.Mention(s.Name))}
	}
	return breachIf(s.Checksum != parser.ChecksumOK, newBreach(s.Name, 1, 0, "%s has no checksum, so damage could go unseen", wording.Mention(s.Name)))
}

func refusedDump(s *aggregate.SourceSummary) []Breach {
	return breachIf(!s.Loads, newBreach(s.Name, 1, 0, "%s would not load: %s", wording.Mention(s.Name), keyname.Printable(s.LoadReason)))
}
