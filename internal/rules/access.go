package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	hotHits       = 10_000
	costlyHits    = 100     // a big key with this many hits is hot if its size times its hits
	costlyTraffic = 1 << 30 // reaches this
	coldSeconds   = 30 * units.Day
)

// HotKeyAdvice is the remedy for a key that takes too many requests, be they reads or writes.
const HotKeyAdvice = "If it is mostly read and may be a little stale, cache it in the application or read it from replicas. " +
	"If it is mostly written, copies do not help: batch the writes, or spread them over several keys."

// unlessShared is a suffix for the flags of small integers. Keys with the same one may share an object,
// and so its counter or idle time, which is known only once the whole dump has been read.
const unlessShared = "-if-own"

func (t *Tester) flagAccess(k *summary.Key, stake int64) *aggregate.Flagged {
	if aggregate.IsSmallInteger(k) {
		return t.stats.FlagKey(t.rule+unlessShared, k, stake)
	}
	return t.flag(k, stake)
}

// resolveShared returns a family with the flags of its small integers added to the others, or dropped if they shared.
func resolveShared(family *aggregate.FamilyStats, shared bool) *aggregate.FamilyStats {
	if !slices.ContainsFunc(family.Flags, func(f aggregate.Flagged) bool { return strings.HasSuffix(f.Flag, unlessShared) }) {
		return family
	}
	resolved := *family
	resolved.Flags = nil
	for _, flagged := range family.Flags {
		var small bool
		if flagged.Flag, small = strings.CutSuffix(flagged.Flag, unlessShared); !small || !shared {
			resolved.AddFlagged(&flagged)
		}
	}
	return &resolved
}

func lacksCounters(s *aggregate.Summary) string {
	if s.Distributions.Freq.Total().Keys == 0 {
		return "only a dump saved under an LFU maxmemory-policy records hits"
	}
	return ""
}

var hotKey = rule{
	name: HotKey, lacks: lacksCounters,
	reach: func(*Tester) thresholds { return thresholds{hits: hotHits} },
	test: func(t *Tester, k *summary.Key) {
		aggregate.CountFigure(&t.flagAccess(k, int64(k.Hits)).Counters, int64(k.Freq), k.Memory)
	},
	word: func(j *judge, f *finding.Finding, g group) {
		const timesTypical, soon = 10, units.Hour
		k := &g.Worst
		typical, all := j.hits()
		if int64(k.Hits) < timesTypical*typical {
			return // the load is high but even
		}
		if timesTypical*typical > hotHits {
			g.Flagged = j.withHits(g.Flagged, timesTypical*typical)
		}
		f.Subject, f.Tally, f.Severity = g.subject(), g.Tally, warningIf(arith.AtLeast(int64(k.Hits), all, 1))
		f.Stake, f.CoveredBy = arith.Product(g.Stake, g.Average()), g.coveredBy(BigAndHot)
		f.Message = g.say(fmt.Sprintf("is hot (%s, %s of all)", hitsOf(k), units.Percent(int64(k.Hits), all)), "are hot", "the hottest,")
		f.Advice = HotKeyAdvice
		if g.isMostlyWritten() {
			if f.Advice = g.hotWriteAdvice(); g.about.Role != content.RateLimit && g.about.Role != content.Lock {
				f.Severity = finding.Notice // a busy queue is a healthy one
			}
		} else if now := j.sourceOf(k).SavedAt; k.HasExpiry && now != 0 && k.ExpiresMs/1000-int64(now) < soon {
			f.Severity, f.Stake, f.CoveredBy = finding.Warning, arith.Product(f.Stake, 10), ""
			f.Message += " and expires in " + units.Span(max(k.ExpiresMs/1000-int64(now), 0))
			f.Advice = "If it is a cache entry, refresh it before it expires, or all its readers will miss at once. " + f.Advice
		}
	},
}

func (j *judge) hitsAt(counter int64) int64 {
	return int64(aggregate.EstimateHits(int(counter), aggregate.LFULogFactor(&j.Settings)))
}

// hits returns the hits of the median key, and of all keys.
func (j *judge) hits() (typical, all int64) {
	counted := j.Distributions.Freq.Total().Keys
	toMedian := (counted + 1) / 2
	if j.SharedIntegers { // the keys left out count as quiet, or the few that remain would be typical however hot
		toMedian -= (j.Totals.Keys - counted) / 2
	}
	for _, bucket := range j.Distributions.Freq {
		if toMedian > 0 {
			typical = j.hitsAt(bucket.From)
		}
		all, toMedian = all+j.hitsAt(bucket.From)*bucket.Keys, toMedian-bucket.Keys
	}
	return typical, all
}

// withHits returns the part of some hot keys that has at least so many hits.
// An older report keeps no counters, and can vouch only for the hottest.
func (j *judge) withHits(hot *aggregate.Flagged, least int64) *aggregate.Flagged {
	part := &aggregate.Flagged{Worst: hot.Worst}
	for _, bucket := range hot.Counters {
		if hits := j.hitsAt(bucket.From); hits >= least {
			part.AddKeys(bucket.Tally, arith.Product(hits, bucket.Keys))
		}
	}
	if part.Keys == 0 {
		part.AddKeys(summary.Tally{Keys: 1, Memory: hot.Worst.Memory}, hot.Score)
	}
	return part
}

// hitsOf rounds to two digits, which is as much as an LFU counter can tell.
func hitsOf(k *summary.Key) string {
	step := math.Pow(10, max(math.Floor(math.Log10(float64(max(k.Hits, 1))))-1, 0))
	about := "about "
	if k.Freq == math.MaxUint8 {
		about = "over "
	}
	return about + units.Count(int64(math.Round(float64(k.Hits)/step)*step)) + " recent hits"
}

var bigAndHot = rule{
	name: BigAndHot, usesLimits: true, reach: bigKeys, lacks: lacksCounters,
	test: func(t *Tester, k *summary.Key) {
		if aggregate.IsBig(t.settings, k) && (k.Hits >= hotHits || k.Hits >= costlyHits && aggregate.ByTraffic(k) >= costlyTraffic) {
			t.flag(k, aggregate.ByTraffic(k))
		}
	},
	word: func(j *judge, f *finding.Finding, g group) {
		k := &g.Worst
		f.Severity, f.Stake = g.sizeSeverity(), g.Stake
		f.Message = g.say(fmt.Sprintf("is big (%s) and hot (%s)", sizeOf(k), hitsOf(k)), "are big and hot", "the costliest,")
		if f.Advice, f.Command = j.shrinkAdvice(g), j.nextStep(g); g.ownShrinkAdvice() == "" {
			f.Advice += " If it is mostly read, cache that in the application."
		}
		if g.isBacklog() {
			f.Advice = "It is a long queue, so its workers are behind. " + f.Advice
		} else if g.isMostlyWritten() && f.Severity == finding.Notice {
			f.Stake = g.Memory // a hit touches one element
		}
	},
}

func coldRemedy(about content.Description) string {
	canExpire, expiry := about.Allows(content.Expire)
	_, cleanup := about.Allows(content.Cleanup)
	switch {
	case about.HoldsWork() && about.Leftovers() == 0:
		return "this work is due far ahead or no worker takes it: check with " + about.Owner() + "'s own tools."
	case cleanup != "":
		return "have " + about.Owner() + " drop what is finished: " + cleanup + "."
	case expiry != "":
		return "let them expire sooner: " + expiry + "."
	case !canExpire:
		return "find out whether the application still needs them."
	}
	return "move such keys to cheaper storage. A TTL would delete them, and suits only a cache."
}

var cold = rule{
	name:  Cold,
	reach: func(*Tester) thresholds { return thresholds{idle: coldSeconds} },
	test:  func(t *Tester, k *summary.Key) { t.flagAccess(k, k.Memory) },
	word: func(_ *judge, f *finding.Finding, g group) {
		f.Message = g.say(fmt.Sprintf("has been idle for %s (%s)", units.Span(int64(g.Worst.Idle)), sizeOf(&g.Worst)),
			"have been idle for over "+units.Span(coldSeconds), "the largest,")
		f.Advice = "A dump shows only its own server's reads, so one from a replica misses the primary's, and the reverse. " +
			"If OBJECT IDLETIME agrees on every server, " + coldRemedy(g.about)
	},
	grade: func(j *judge, f *finding.Finding) string {
		if arith.AtLeast(f.Memory, j.Totals.Memory, 25) {
			return finding.Warning
		}
		return noticeIf(arith.AtLeast(f.Memory, j.Totals.Memory, 1))
	},
	lacks: func(s *aggregate.Summary) string {
		if s.Distributions.Idle.Total().Keys == 0 {
			return "only a dump saved under an LRU maxmemory-policy records idle times"
		}
		return ""
	},
}
