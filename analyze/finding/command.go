package finding

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// argument returns the dump as a word of a shell command, or a placeholder if it has no such name.
func argument(s *summary.SourceSummary) string {
	word, quoted := keyname.Argument(s.Name)
	if quoted || strings.Contains(s.Name, ":") || strings.HasPrefix(s.Name, "/dev/") {
		return "DUMP"
	}
	return word
}

// command returns an rdblens command on one key, or "" if it would not run.
func (j *judge) command(name string, k *summary.Key) string {
	if k.Details().NameCut || j.Redacted || j.sourceOf(k).Error != "" {
		return ""
	}
	word, _ := keyname.Argument(string(k.Name))
	command := fmt.Sprintf("rdblens %s %s %s", name, argument(j.sourceOf(k)), word)
	if len(j.Databases) > 1 || !j.Settings.Filter.IsZero() { // a filter may hide a namesake in another database
		command += fmt.Sprint(" --db ", k.DB)
	}
	return command
}

// nextStep returns the command that splits a key well under the limits, or else looks inside it.
// A key with a deadline is not split, since that may have passed before the command is run.
func (j *judge) nextStep(k *summary.Key) string {
	inspect := j.command("inspect", k)
	if inspect == "" || k.Type == parser.TypeString || k.Type > parser.TypeHash || k.HasExpiry || 2*k.Largest > k.Memory {
		return inspect
	}
	parts := int64(1)
	if limit := j.Settings.MaxKeyMemory; limit > 0 {
		parts = max(parts, k.Memory/limit)
	}
	if limit := j.Settings.MaxElements; limit > 0 {
		parts = max(parts, k.Elements/limit)
	}
	return fmt.Sprint(j.command("split", k), " --shards ", min(1<<bits.Len64(uint64(parts+parts/8)), 1024, max(k.Elements, 1)), " -o shards.resp")
}

// lastingCommand returns the command that lists a family's keys without a TTL, or
// "" if no short one would leave other keys out. People expire what it lists.
func (j *judge) lastingCommand(family string, stats *summary.FamilyStats) string {
	const mostExclusions = 4
	options, filter := j.Settings.PatternOptions(), j.Settings.Filter
	if j.Redacted || len(j.Sources) > 1 || len(filter.Match) > 0 || filter.MinMemory > 0 || j.families.Other.WithoutTTL.Keys > 0 {
		return ""
	}
	own := glob.Compile(pattern.AsGlob(family, options))
	filter.Match, filter.Exclude, filter.TTL = []string{own.String()}, slices.Clone(filter.Exclude), summary.TTLNone
	for i := range j.families.Rows {
		other := &j.families.Rows[i]
		if other.Pattern == family || other.Stats.WithoutTTL.Keys == 0 || !own.Match([]byte(other.Pattern)) && !own.Match(other.Stats.LargestName) {
			continue
		}
		theirs := glob.Compile(pattern.AsGlob(other.Pattern, options))
		if len(filter.Exclude) >= mostExclusions || theirs.Match([]byte(family)) || theirs.Match(stats.LargestName) {
			return ""
		}
		filter.Exclude = append(filter.Exclude, theirs.String())
	}
	if flags := filter.String(); !strings.Contains(flags, `'"`) { // only a key's name can be given with escapes
		return fmt.Sprintf("rdblens keys %s %s", argument(&j.Sources[0]), flags)
	}
	return ""
}
