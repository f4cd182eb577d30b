package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

const farSeconds = 10 * units.Year

func lacksTime(s *aggregate.Summary) string {
	if slices.ContainsFunc(s.Sources, func(source aggregate.SourceSummary) bool { return source.SavedAt == 0 && source.Keys > 0 }) {
		return "a dump does not record when it was saved"
	}
	return ""
}

var expired = rule{
	name: Expired, lacks: lacksTime,
	due:   func(t *Tester) (int64, int64) { return math.MinInt64, cmp.Or(1000*int64(t.now), math.MinInt64) },
	stake: func(_ *Tester, k *summary.Key) int64 { return k.Memory },
	word: func(j *judge, f *finding.Finding, g group) {
		f.Message = g.say(fmt.Sprintf("is past its deadline but still held (%s)", sizeOf(&g.Worst)), "are past their deadline", "the largest,")
		setting := "hz"
		if hasRedis(j.sourceOf(&g.Worst), 6, 0) {
			setting = "active-expire-effort"
		}
		f.Advice = "A restore drops them. On the live primary, a SCAN of all keys frees them, and a higher " + setting + " keeps up better."
	},
	// Servers let about a tenth of their expiring keys linger.
	grade: func(j *judge, f *finding.Finding) string {
		return warningIf(f.Keys >= 100 && arith.AtLeast(f.Memory, j.Totals.Memory, 25))
	},
}

var farExpiry = rule{
	name: FarExpiry, lacks: lacksTime,
	due: func(t *Tester) (int64, int64) {
		if t.now == 0 {
			return 0, 0
		}
		return 1000 * (int64(t.now) + farSeconds), math.MaxInt64
	},
	stake: func(t *Tester, k *summary.Key) int64 { return k.ExpiresMs/1000 - int64(t.now) },
	word: func(_ *judge, f *finding.Finding, g group) {
		f.Message = g.say("expires in "+units.Span(g.Score), "expire in over "+units.Span(farSeconds), "the last,")
		f.Severity, f.Advice = finding.Notice, "Usually a unit mistake: milliseconds passed as seconds, or a timestamp passed as a TTL."
	},
}

var noTTL = rule{
	name: NoTTL,
	find: func(j *judge) (findings []finding.Finding) {
		const fewestKeys = 50 // fewer are settings and indexes, which do not grow
		for name, family := range j.eachFamily {
			if family.WithoutTTL.Keys < fewestKeys {
				continue
			}
			about := j.describe(name, family)
			if mayWantTTL(family, about) {
				findings = append(findings, j.withoutTTL(name, family, about))
			} else if f, found := j.leftovers(name, family, about); found {
				findings = append(findings, f)
			}
		}
		return findings
	},
	grade: func(j *judge, f *finding.Finding) string {
		return noticeIf(f.Keys >= 100_000 || f.Keys >= 1000 && arith.AtLeast(f.Memory, j.Totals.Memory, 5))
	},
}

func mayWantTTL(family *aggregate.FamilyStats, about content.Description) bool {
	if about.Owner() == "" {
		return !about.Format.Native() || family.WithoutTTL.Keys < family.Keys
	}
	canExpire, _ := about.Allows(content.Expire)
	return canExpire || about.Role == content.Lock || about.Role == content.RateLimit
}

func (j *judge) withoutTTL(name string, family *aggregate.FamilyStats, about content.Description) finding.Finding {
	lasting := family.WithoutTTL
	expiring := family.Keys - lasting.Keys
	someExpire := expiring >= 10 || expiring > 0 && arith.AtLeast(expiring, family.Keys, 1)
	manyDoNot := arith.AtLeast(lasting.Keys, family.Keys, 5) || lasting.Keys >= 1000 && arith.AtLeast(lasting.Keys, family.Keys, 1)

	f := finding.Finding{Subject: keyname.Text(name), Tally: lasting, Stake: lasting.Memory}
	keys := fmt.Sprintf("%s of %s (%s)", units.Of(lasting.Keys, "key"), wording.Mention(name), units.Size(lasting.Memory))
	if _, expiry := about.Allows(content.Expire); expiry != "" {
		f.Message = fmt.Sprintf("%s are %s %s keys that never expire", keys, about.Owner(), cmp.Or(about.Role, "cache and session"))
		f.Advice = "If the cache may forget them, " + expiry + "."
		if about.Role == content.Session {
			f.Advice = "If their users may be logged out in the end, " + expiry + "."
		}
		if f.Command = j.listWithoutTTLCommand(name); about.Role == content.Session && someExpire && manyDoNot {
			f.Severity, f.Message = finding.Warning, fmt.Sprintf("%s, while %s do", f.Message, units.Count(expiring))
		}
		return f
	}
	if !someExpire || !manyDoNot || name == summary.OtherRow { // which is not one sort of key
		f.Message = keys + " never expire"
		f.Advice = "That may be meant. A TTL deletes a key in the end, so give them one only if they can be rebuilt, as a cache can."
		return f
	}
	keep := "set the TTL again with each write"
	if hasRedis(&j.Sources[0], 6, 0) {
		keep = "write with EX or KEEPTTL"
	}
	f.Severity, f.Command = finding.Warning, j.listWithoutTTLCommand(name)
	f.Message = fmt.Sprintf("%s have no TTL, while %s have one", keys, units.Count(expiring))
	f.Advice = "If all are meant to expire, some writer drops the TTL, as a plain SET does: " + keep + ". " +
		"Find out before you give the rest a TTL, which deletes them: a job queue, for one, keeps its waiting jobs without."
	return f
}
