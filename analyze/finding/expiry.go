package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

func (j *judge) noTTL(pattern string, family *summary.FamilyStats) *Finding {
	lasting := family.WithoutTTL
	expiring := family.Keys - lasting.Keys
	someExpire := expiring >= 10 || expiring > 0 && arith.AtLeast(expiring, family.Keys, 1)
	manyDoNot := lasting.Keys >= 50 && arith.AtLeast(lasting.Keys, family.Keys, 5) || lasting.Keys >= 1000 && arith.AtLeast(lasting.Keys, family.Keys, 1)
	large := lasting.Keys >= 100_000 || lasting.Keys >= 1000 && arith.AtLeast(lasting.Memory, j.Totals.Memory, 5)
	finding := &Finding{Rule: RuleNoTTL, Subject: keyname.Text(pattern), Tally: lasting, Stake: lasting.Memory}
	switch {
	case pattern == summary.OtherRow && family.Keys > 0: // not one kind of key
		return nil
	case someExpire && manyDoNot:
		finding.Severity = Warning
		finding.Message = fmt.Sprintf("%s of %s (%s) have no TTL, while %s have one",
			units.Of(lasting.Keys, "key"), summary.Mention(pattern), units.Size(lasting.Memory), units.Count(expiring))
		keep := "Set the TTL again with each write"
		if atLeast(&j.Sources[0], 6, 0) {
			keep = "Write with EX or KEEPTTL"
		}
		finding.Advice = "Some writer drops or never sets the TTL, as a plain SET does. " + keep + ", then EXPIRE the rest in batches."
		finding.Command = j.lastingCommand(pattern, family)
	case large:
		finding.Severity = Notice
		finding.Message = fmt.Sprintf("%s of %s (%s) never expire", units.Of(lasting.Keys, "key"), summary.Mention(pattern), units.Size(lasting.Memory))
		finding.Advice = "That may be meant. If they are a cache, give them a TTL."
	default:
		return nil
	}
	return finding
}

func (j *judge) expired(f *Finding, g group) {
	// Servers let about a tenth of their expiring keys linger.
	f.Severity = warningIf(g.Keys >= 100 && arith.AtLeast(g.Memory, j.Totals.Memory, 25))
	f.Message = g.say(fmt.Sprintf("is past its deadline but still held (%s)", sizeOf(&g.Worst)), "are past their deadline", "the largest,")
	f.Advice = "A restore drops them. On the live server, a SCAN of all keys frees them, and a higher hz keeps up better."
	if atLeast(j.sourceOf(&g.Worst), 6, 0) {
		f.Advice = "A restore drops them. On the live server, a SCAN of all keys frees them, and a higher active-expire-effort keeps up better."
	}
}

func (j *judge) farExpiry(f *Finding, g group) {
	f.Message = g.say("expires in "+units.Span(g.Score), "expire in over "+units.Span(FarSeconds), "the last,")
	f.Advice = "Usually a unit mistake: milliseconds passed as seconds, or a timestamp passed as a TTL."
}

// A SpikeRow is the keys of one family that expire in a second in which unusually much does.
type SpikeRow struct {
	Second  int64        `json:"second"` // Unix time
	Pattern keyname.Text `json:"pattern"`
	summary.Tally
	AtLeast bool `json:"at_least,omitempty"`
}

func ExpirySpikes(s *summary.Summary) []SpikeRow {
	seconds := map[int64]summary.Tally{}
	for _, row := range s.Deadlines {
		sum := seconds[row.Second]
		sum.Add(row.Tally)
		seconds[row.Second] = sum
	}
	spikes, led := []SpikeRow{}, map[int64]bool{}
	for _, row := range s.Deadlines {
		sum := seconds[row.Second]
		matters := !led[row.Second] || arith.AtLeast(row.Keys, sum.Keys, 10) || arith.AtLeast(row.Memory, sum.Memory, 25)
		if matters && isSpike(s, row.Second, seconds) {
			led[row.Second] = true
			spikes = append(spikes, SpikeRow{row.Second, keyname.Text(row.Pattern), row.Tally, row.AtLeast})
		}
	}
	return spikes
}

// isSpike compares a second with the average of those before it. Under steady
// writes, however heavy, no second holds more deadlines than an earlier one.
// In a dump with no time of its own, the seconds around it stand in.
func isSpike(s *summary.Summary, second int64, seconds map[int64]summary.Tally) bool {
	const manyKeys, veryManyKeys, muchMemory, timesAverage, around = 1000, 100_000, 32 << 20, 10, 100
	due, wait, earlier := seconds[second], int64(2*around), summary.Tally{}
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
	stands := func(amount, earlier, all int64) bool {
		return float64(amount)*float64(wait) >= timesAverage*float64(earlier) && (arith.AtLeast(amount, all, 0.2) || due.Keys >= veryManyKeys)
	}
	t := &s.Totals
	return due.Keys >= manyKeys && stands(due.Keys, earlier.Keys, t.Keys-t.WithoutTTL) ||
		due.Keys > 1 && due.Memory >= muchMemory && stands(due.Memory, earlier.Memory, t.Memory-t.WithoutTTLMemory)
}

func (j *judge) spikeFindings() (findings []Finding) {
	byFamily := map[keyname.Text][]SpikeRow{}
	for _, spike := range j.spikes {
		byFamily[spike.Pattern] = append(byFamily[spike.Pattern], spike)
	}
	for _, pattern := range slices.Sorted(maps.Keys(byFamily)) {
		spikes, over := byFamily[pattern], ""
		f := Finding{Rule: RuleExpirySpike, Severity: Warning, Subject: pattern}
		for _, spike := range spikes {
			if f.Add(spike.Tally); spike.AtLeast {
				over = "at least "
			}
		}
		peak := slices.MaxFunc(spikes, func(a, b SpikeRow) int { return cmp.Compare(a.Keys, b.Keys) })
		when := "the same second, " + units.Time(peak.Second)
		if len(spikes) > 1 {
			when = fmt.Sprintf("just %d seconds, %s of them at %s", len(spikes), units.Count(peak.Keys), units.Time(peak.Second))
		}
		f.Message = fmt.Sprintf("%s%s of %s (%s) expire in %s", over, units.Of(f.Keys, "key"), summary.Mention(pattern), units.Size(f.Memory), when)
		f.Advice = "Add random jitter to their TTL, so that the misses do not all reach your database at once."
		if f.Stake = f.Memory; atLeast(&j.Sources[0], 4, 0) && f.Memory/f.Keys > BigStringBytes {
			f.Advice += " Set lazyfree-lazy-expire yes."
		}
		findings = append(findings, f)
	}
	return findings
}
