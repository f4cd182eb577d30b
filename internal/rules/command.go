package rules

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// inArchive matches the name of a dump inside an archive, and captures that of the archive.
var inArchive = regexp.MustCompile(`(?i)^(.*?\.(?:zip|t[a-z]{2,3}|tar\.\w+)):`)

// arguments returns the words of a shell command that read some dumps again.
// A placeholder stands for a pipe, or for a name that a shell cannot be given.
func arguments(sources ...aggregate.SourceSummary) string {
	var words, flags []string
	for _, s := range sources {
		path := s.Name
		if archive := inArchive.FindStringSubmatch(path); archive != nil && s.InFolder {
			path = archive[1]
		}
		if len(path) > 1 && path[0] == '-' && path[1] != ':' {
			path = "./" + path
		}
		word, escaped := keyname.Argument(path)
		if escaped || strings.HasPrefix(path, "/dev/") {
			word = "DUMP"
		}
		if words = append(words, word); s.LacksWrites() {
			flags = []string{"--snapshot-only"}
		}
	}
	return strings.Join(append(slices.Compact(words), flags...), " ")
}

// command returns an rdblens command on one key, or "" if it would not run.
func (j *judge) command(name string, k *summary.Key) string {
	if k.Details().NameCut || j.Redacted || j.sourceOf(k).Error != "" {
		return ""
	}
	word, _ := keyname.Argument(string(k.Name))
	command := fmt.Sprintf("rdblens %s %s %s", name, arguments(*j.sourceOf(k)), word)
	if len(j.Databases) > 1 || !j.Settings.Filter.IsZero() { // a filter may hide a namesake in another database
		command += fmt.Sprint(" --db ", k.DB)
	}
	return command
}

// nextStep returns the command that splits a key well under the limits, or else looks inside it.
// A key with a deadline is not split, since that may have passed before the command is run.
func (j *judge) nextStep(g group) string {
	k := &g.Worst
	inspect := j.command("inspect", k)
	if inspect == "" || g.ownShrinkAdvice() != "" || k.Type == parser.TypeString || k.Type > parser.TypeHash || k.HasExpiry || 2*k.Largest > k.Memory {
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

// lastingCommand returns the command that lists exactly a family's keys without a TTL, or "" if
// there is no short one. Under a filter, the family may have a name that the whole dump does not give it.
func (j *judge) lastingCommand(family string) string {
	const mostDumps = 8
	if j.Redacted || !j.Complete() || len(j.Sources) > mostDumps || !j.Settings.Filter.IsZero() {
		return ""
	}
	command := fmt.Sprintf("rdblens keys %s %s", arguments(j.Sources...), filters.Describe(&summary.Filter{Families: []string{family}, TTL: summary.TTLNone}))
	for _, glob := range j.Settings.Patterns {
		word, escaped := keyname.Argument(glob)
		if command += " --pattern " + word; escaped { // only names can be given with escapes
			return ""
		}
	}
	return command
}
