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

// HotKeyAdvice is the remedy for a key that takes too many requests.
const HotKeyAdvice = "Cache it in the application, read it from replicas, or keep copies under several names. " +
	"Warm it before peaks, and rate-limit its callers."

func shrinkAdvice(k *summary.Key) string {
	return [parser.TypeCount]string{
		parser.TypeString: "Compress it, or split it into chunks.",
		parser.TypeList:   "Trim it with LTRIM, or split it into chunks; if it is a queue, its consumers are behind.",
		parser.TypeSet:    "Split it by a hash of the member, and read it with SSCAN.",
		parser.TypeZSet:   "Trim it with ZREMRANGEBYRANK, or split it by a hash of the member.",
		parser.TypeHash:   "Split it by a hash of the field, and read it with HSCAN or HMGET.",
		parser.TypeStream: "Trim it with XTRIM, and cap it with XADD MAXLEN ~.",
		parser.TypeArray:  "Split it into ranges of indexes.",
		parser.TypeModule: "Split or trim it with its module's commands.",
	}[k.Type]
}

func (j *judge) removalAdvice(g group) string {
	k, opening := &g.Worst, "To remove it, "
	if g.Keys > 1 {
		opening = "To remove one, "
	}
	switch {
	case atLeast(j.sourceOf(k), 4, 0):
		return opening + "use UNLINK, which does not block."
	case k.Type == parser.TypeString:
		return opening + "let it expire."
	}
	return opening + "delete its elements in batches; this release has no UNLINK."
}

func (j *judge) sourceOf(k *summary.Key) *summary.SourceSummary {
	name := k.Details().Source
	for i := range j.Sources {
		if j.Sources[i].Name == name {
			return &j.Sources[i]
		}
	}
	return &j.Sources[0]
}

// atLeast reports whether the server has the commands of a Redis release.
func atLeast(s *summary.SourceSummary, major, minor int) bool {
	version := s.Version
	if s.Server != parser.ServerRedis {
		return true
	} else if version == "" {
		_, version, _ = strings.Cut(s.Model.Name, "-")
	}
	var hasMajor, hasMinor int
	_, _ = fmt.Sscanf(version, "%d.%d", &hasMajor, &hasMinor) // what does not parse counts as oldest
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

func client(s *summary.SourceSummary) string {
	if strings.HasPrefix(s.Model.Name, parser.ServerValkey) {
		return "valkey-cli"
	}
	return "redis-cli"
}

// argument returns the dump as a word of a shell command, or a placeholder if it has no such name.
func argument(s *summary.SourceSummary) string {
	word, quoted := keyname.Argument(s.Name)
	if quoted || strings.Contains(s.Name, ":") || strings.HasPrefix(s.Name, "/dev/") {
		return "DUMP"
	}
	return word
}

// command returns an rdblens command on one key, or "" if its name is not known in full.
func (j *judge) command(name string, k *summary.Key) string {
	if k.Details().NameCut || j.Redacted {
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
func (j *judge) nextStep(k *summary.Key) string {
	if k.Type == parser.TypeString || k.Type > parser.TypeHash || k.Details().NameCut || j.Redacted || 2*k.Largest > k.Memory {
		return j.command("inspect", k)
	}
	parts := int64(1)
	if limit := j.Settings.MaxKeyMemory; limit > 0 {
		parts = max(parts, k.Memory/limit)
	}
	if limit := j.Settings.MaxElements; limit > 0 {
		parts = max(parts, k.Elements/limit)
	}
	return fmt.Sprint(j.command("split", k), " --shards ", min(1<<bits.Len64(uint64(parts+parts/8)), 1024), " -o shards.resp")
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
