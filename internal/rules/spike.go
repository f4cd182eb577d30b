package rules

import (
	"cmp"
	"fmt"
	"maps"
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

// ExpirySpikes lists the seconds in which unusually much expires, by family.
// Families with a small part in a second share the row [summary.OtherRow].
func ExpirySpikes(s *aggregate.Summary) []finding.SpikeRow {
	seconds := s.Deadlines.BySecond()
	spikes, rest := []finding.SpikeRow{}, map[int64]*finding.SpikeRow{}
	for _, row := range s.Deadlines {
		sum := seconds[row.Second]
		if !isSpike(s, row.Second, seconds) {
			continue
		}
		if row.Pattern != summary.OtherRow && (arith.AtLeast(row.Keys, sum.Keys, 10) || arith.AtLeast(row.Memory, sum.Memory, 25)) {
			spikes = append(spikes, finding.SpikeRow{Second: row.Second, Pattern: keyname.Text(row.Pattern), Tally: row.Tally, AtLeast: row.AtLeast})
			continue
		}
		other := cmp.Or(rest[row.Second], &finding.SpikeRow{Second: row.Second, Pattern: summary.OtherRow})
		other.Add(row.Tally)
		other.AtLeast, rest[row.Second] = other.AtLeast || row.AtLeast, other
	}
	for _, second := range slices.Sorted(maps.Keys(rest)) {
		if other, sum := rest[second], seconds[second]; arith.AtLeast(other.Keys, sum.Keys, 10) || arith.AtLeast(other.Memory, sum.Memory, 25) {
			spikes = append(spikes, *other)
		}
	}
	return spikes
}

// isSpike compares a second with the average of those before it. Under steady
// writes, however heavy, no second holds more deadlines than an earlier one.
// In a dump with no time of its own, the seconds around it stand in.
func isSpike(s *aggregate.Summary, second int64, seconds map[int64]summary.Tally) bool {
	const manyKeys, veryManyKeys, muchMemory, timesAverage, around = 1000, 100_000, 32 << 20, 10, 100
	due, wait, earlier := seconds[second], int64(2*around), summary.Tally{}
	if due.Keys < manyKeys && due.Memory < muchMemory {
		return false
	}
	if now := s.SavedAt(); now == 0 {
		for offset := range wait {
			earlier.Add(seconds[second-around+offset])
		}
	} else {
		wait = max(second-int64(now), 1)
		for _, bucket := range s.Distributions.TTL {
			if bucket.From <= wait {
				earlier.Add(bucket.Tally)
			}
		}
	}
	standsOut := func(amount, earlier, all int64) bool {
		return float64(amount)*float64(wait) >= timesAverage*float64(earlier) && (arith.AtLeast(amount, all, 0.2) || due.Keys >= veryManyKeys)
	}
	t := &s.Totals
	return due.Keys >= manyKeys && standsOut(due.Keys, earlier.Keys, t.Keys-t.WithoutTTL) ||
		due.Keys > 1 && due.Memory >= muchMemory && standsOut(due.Memory, earlier.Memory, t.Memory-t.WithoutTTLMemory)
}

var expirySpike = rule{name: ExpirySpike, find: findSpikes}

func findSpikes(j *judge) (findings []finding.Finding) {
	byFamily := map[keyname.Text][]finding.SpikeRow{}
	for _, spike := range ExpirySpikes(j.Summary) {
		byFamily[spike.Pattern] = append(byFamily[spike.Pattern], spike)
	}
	for name, family := range j.eachFamily {
		// The windows of a rate limit end together by design, and nothing misses them.
		if byFamily[keyname.Text(name)] != nil && j.describe(name, family).Role == content.RateLimit {
			delete(byFamily, keyname.Text(name))
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(byFamily)) {
		spikes, over := byFamily[pattern], ""
		f := finding.Finding{Severity: finding.Warning, Subject: pattern}
		for _, spike := range spikes {
			if f.Add(spike.Tally); spike.AtLeast {
				over = "at least "
			}
		}
		peak := slices.MaxFunc(spikes, func(a, b finding.SpikeRow) int { return cmp.Compare(a.Keys, b.Keys) })
		when := "the same second, " + units.Time(peak.Second)
		if len(spikes) > 1 {
			when = fmt.Sprintf("just %d seconds, %s of them at %s", len(spikes), units.Count(peak.Keys), units.Time(peak.Second))
		}
		f.Message = fmt.Sprintf("%s%s of %s (%s) expire in %s", over, units.Of(f.Keys, "key"), wording.Mention(pattern), units.Size(f.Memory), when)
		f.Advice = "Unless they must all end at that moment, add random jitter to their TTL, so that the misses do not reach your database at once."
		if f.Stake = f.Memory; hasRedis(&j.Sources[0], 4, 0) && !freesLazily(&j.Sources[0]) && f.Memory/f.Keys > bigStringBytes {
			f.Advice += " Set lazyfree-lazy-expire yes."
		}
		findings = append(findings, f)
	}
	return findings
}
