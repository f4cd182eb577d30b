package analyze

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/parser"
)

// HotKeyAdvice is the remedy for a key that takes too many requests.
const HotKeyAdvice = "Cache it in the application, read it from replicas, or keep copies under several names. " +
	"Warm it before peaks, and rate-limit its callers."

func shrinkAdvice(k *Key) string {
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

func (j *judge) removalAdvice(k *Key) string {
	switch {
	case j.sourceOf(k).atLeast(4, 0):
		return "To remove it, use UNLINK, which does not block."
	case k.Type == parser.TypeString:
		return "To remove it, let it expire."
	}
	return "To remove it, delete its elements in batches; this release has no UNLINK."
}

func (j *judge) sourceOf(k *Key) *SourceSummary {
	name := k.Details().Source
	for i := range j.Sources {
		if j.Sources[i].Name == name {
			return &j.Sources[i]
		}
	}
	return &j.Sources[0]
}

// atLeast reports whether the server has the commands of a Redis release.
func (s *Source) atLeast(major, minor int) bool {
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

func (s *Source) client() string {
	if s.Server == parser.ServerValkey {
		return "valkey-cli"
	}
	return "redis-cli"
}

// argument returns the dump as a word of a shell command, or a placeholder if it has no such name.
func (s *Source) argument() string {
	word, quoted := keyname.Argument(s.Name)
	if quoted || strings.Contains(s.Name, ":") || strings.HasPrefix(s.Name, "/dev/") {
		return "DUMP"
	}
	return word
}

// command returns an rdblens command on one key, or "" if its name is not known in full.
func (j *judge) command(name string, k *Key) string {
	if k.Details().NameCut || j.Redacted {
		return ""
	}
	word, _ := keyname.Argument(string(k.Name))
	command := fmt.Sprintf("rdblens %s %s %s", name, j.sourceOf(k).argument(), word)
	if len(j.Databases) > 1 {
		command += fmt.Sprint(" --db ", k.DB)
	}
	return command
}

// nextStep returns the command that splits a key well under the limits, or else looks inside it.
func (j *judge) nextStep(k *Key) string {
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

// listCommand returns the command that lists a family's keys.
func (j *judge) listCommand(family, flags string) string {
	word, quoted := keyname.Argument(pattern.AsGlob(family, j.Settings.PatternOptions()))
	if quoted || j.Redacted || len(j.Sources) > 1 {
		return ""
	}
	return fmt.Sprintf("rdblens keys %s --match %s %s", j.Sources[0].argument(), word, flags)
}
