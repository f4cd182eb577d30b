package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// commandLine returns what to type for a run that a finding suggests, or "" if that cannot be typed.
func commandLine(run wording.Run) string {
	dumps := dumpArguments(run.Sources)
	if run.Key == nil {
		line := fmt.Sprintf("rdblens keys %s %s", dumps, filters.Describe(&run.Filter))
		for _, glob := range run.Patterns {
			word, escaped := keyname.Argument(glob)
			if line += " --pattern " + word; escaped { // only names can be given with escapes
				return ""
			}
		}
		return line
	}
	key, _ := keyname.Argument(string(run.Key.Name))
	if run.NameDB {
		key += fmt.Sprint(" --db ", run.Key.DB)
	}
	if run.Shards > 0 {
		return fmt.Sprintf("rdblens split %s %s --shards %d -o shards.resp", dumps, key, run.Shards)
	}
	return fmt.Sprintf("rdblens inspect %s %s", dumps, key)
}

// inArchive matches the name of a dump inside an archive, and captures that of the archive.
var inArchive = regexp.MustCompile(`(?i)^(.*?\.(?:zip|t[a-z]{2,3}|tar\.\w+)):`)

// dumpArguments returns the words of a shell command that read some dumps again.
// A placeholder stands for a pipe, or for a name that a shell cannot be given.
func dumpArguments(sources []summary.Source) string {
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
