package rules

import (
	"math/bits"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/parser"
)

// command returns the command that looks inside a key, or splits it into some shards; or "" if that would not run.
func (j *judge) command(k *summary.Key, shards int64) string {
	source := j.sourceOf(k).Source
	if k.Details().NameCut || j.Redacted || source.Error != "" {
		return ""
	}
	namesakes := len(j.Databases) > 1 || !j.Settings.Filter.IsZero() // a filter may hide one in another database
	return wording.Suggest(wording.Run{Sources: []summary.Source{source}, Key: k, NameDB: namesakes, Shards: shards})
}

// nextStep returns the command that splits a key well under the limits, or else looks inside it.
// A key with a deadline is not split, since that may have passed before the command is run.
func (j *judge) nextStep(g group) string {
	k := &g.Worst
	if g.ownShrinkAdvice() != "" || k.Type == parser.TypeString || k.Type > parser.TypeHash || k.HasExpiry || 2*k.Largest > k.Memory {
		return j.command(k, 0)
	}
	parts := int64(1)
	if limit := j.Settings.MaxKeyMemory; limit > 0 {
		parts = max(parts, k.Memory/limit)
	}
	if limit := j.Settings.MaxElements; limit > 0 {
		parts = max(parts, k.Elements/limit)
	}
	return j.command(k, min(1<<bits.Len64(uint64(parts+parts/8)), 1024, max(k.Elements, 1)))
}

// listWithoutTTLCommand returns the command that lists exactly a family's keys without a TTL, or "" if
// there is no short one. Under a filter, the family may have a name that the whole dump does not give it.
func (j *judge) listWithoutTTLCommand(family string) string {
	const mostDumps = 8
	if j.Redacted || !j.Complete() || len(j.Sources) > mostDumps || !j.Settings.Filter.IsZero() {
		return ""
	}
	lasting := summary.Filter{Families: []string{family}, TTL: summary.TTLNone}
	return wording.Suggest(wording.Run{Sources: aggregate.SourcesOf(j.Summary), Filter: lasting, Patterns: j.Settings.Patterns})
}
