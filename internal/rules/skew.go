package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

const retagAdvice = "A slot cannot be divided between nodes. Use a narrower tag, or none where no command needs two of these keys at once."

// lacksSlots is for the rules that compare slots or shards, which would find the skew that a filter by slot has made.
func lacksSlots(s *aggregate.Summary) string {
	if len(s.Settings.Filter.Slots) > 0 {
		return "only some slots pass the filter"
	}
	return ""
}

var slotSkew = rule{name: SlotSkew, lacks: lacksSlots, find: findSlotSkew}

func findSlotSkew(j *judge) (findings []finding.Finding) {
	const fewestKeys, percent = 100, 5
	if lacksSlots(j.Summary) != "" {
		return nil
	}
	largestTag := map[int]summary.NamedRow{}
	for _, tag := range slices.Backward(j.Tags.Rows) {
		largestTag[aggregate.SlotOfTag(tag.Name)] = tag
	}
	cluster := j.IsCluster()
	for _, slot := range j.Slots {
		// A slot that is heavy through one big key is left to the big-key rule.
		tag, tagged := largestTag[slot.Slot]
		if slot.Keys < fewestKeys || !arith.AtLeast(slot.Keys, j.Totals.Keys, percent) && (tag.Keys < fewestKeys || !arith.AtLeast(tag.Memory, j.Totals.Memory, percent)) {
			continue
		}
		f := finding.Finding{
			Severity: warningIf(cluster), Subject: keyname.Text(fmt.Sprint("slot ", slot.Slot)),
			Tally: slot.Tally, Stake: slot.Memory, Advice: retagAdvice,
		}
		f.Message = fmt.Sprintf("slot %d holds %s of all keys and %s of memory", slot.Slot,
			units.Percent(slot.Keys, j.Totals.Keys), units.Percent(slot.Memory, j.Totals.Memory))
		if tagged {
			f.Message, f.Tally = f.Message+": "+describeTag(tag), tag.Tally
		}
		if !cluster {
			f.Advice = "This matters only in a cluster. " + f.Advice
		}
		findings = append(findings, f)
	}
	return findings
}

func describeTag(tag summary.NamedRow) string {
	return fmt.Sprintf("%s tagged %s (%s)", units.Of(tag.Keys, "key"), wording.Mention("{"+tag.Name+"}"), units.Size(tag.Memory))
}

var shardSkew = rule{name: ShardSkew, aboutDumps: true, lacks: lacksSlots, find: findShardSkew}

func findShardSkew(j *judge) (findings []finding.Finding) {
	const percentOfTypical, fewestKeys, fewestBytes = 150, 100, 1 << 20
	whole := slices.DeleteFunc(slices.Clone(j.Sources), func(s aggregate.SourceSummary) bool { return s.Error != "" })
	if len(whole) < 2 || lacksSlots(j.Summary) != "" {
		return nil
	}
	var sizes, counts []int64
	for _, shard := range whole {
		sizes, counts = append(sizes, shard.Memory), append(counts, shard.Keys)
	}
	typical := summary.Tally{Keys: lowerMedian(counts), Memory: lowerMedian(sizes)}
	for _, shard := range whole {
		excess := shard.Less(typical)
		if !arith.AtLeast(shard.Memory, typical.Memory, percentOfTypical) || excess.Keys < fewestKeys && excess.Memory < fewestBytes {
			continue
		}
		f := finding.Finding{Severity: warningIf(j.IsCluster()), Subject: keyname.Text(shard.Name), Tally: shard.Tally, Stake: excess.Memory}
		f.Message = fmt.Sprintf("%s holds %s in %s, where a typical shard holds %s in %s", wording.Mention(shard.Name),
			units.Size(shard.Memory), units.Count(shard.Keys)+" keys", units.Size(typical.Memory), units.Count(typical.Keys))
		f.Advice = "Move slots from it to the other nodes; " + wording.Say("capacity.Options.Shards") + " plans a balanced split."
		if !j.IsCluster() {
			f.Advice = "Nothing shows a cluster, so the application or its proxy decides which server holds a key. " +
				"If they are meant to be even, change that, and move the keys with it; or give this server more memory."
		} else if causes := heavySlots(&shard, excess.Memory/10); len(causes) > 0 {
			f.Message += "; " + strings.Join(causes, "; ")
			f.Advice = retagAdvice + " Meanwhile, move its other slots to other nodes."
		}
		findings = append(findings, f)
	}
	return findings
}

func lowerMedian(values []int64) int64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

func heavySlots(s *aggregate.SourceSummary, least int64) (causes []string) {
	for _, slot := range s.TopSlots {
		if slot.Memory < least {
			break
		}
		cause := fmt.Sprintf("%s (%s)", units.Of(slot.Keys, "key"), units.Size(slot.Memory))
		if at := slices.IndexFunc(s.TopTags, func(tag summary.NamedRow) bool { return aggregate.SlotOfTag(tag.Name) == slot.Slot }); at >= 0 {
			cause = describeTag(s.TopTags[at])
		}
		causes = append(causes, fmt.Sprintf("slot %d has %s", slot.Slot, cause))
	}
	return causes
}
