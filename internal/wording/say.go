// Package wording holds the phrases that messages of many packages share, and
// lets the command put its own words for those that name a setting.
package wording

import (
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
)

// A Speaker words advice for the users of a program that has flags and commands.
type Speaker struct {
	// Phrases has its own words for each phrase that is given to [Say].
	Phrases map[string]string
	// CommandLine returns what to type for a Run, or "" if that cannot be typed.
	CommandLine func(Run) string
}

// Command is set by the command as it starts. In any other program it stays empty.
var Command Speaker

// Say returns a phrase that tells a program what to set, such as "Sizing.Config",
// or else the command's words for it, such as "--config". Call it as a message
// is made, and not to set a package's variable, which happens before Command is set.
func Say(phrase string) string {
	if own, ok := Command.Phrases[phrase]; ok {
		return own
	}
	return phrase
}

// An Error is one that is worded as it is shown, so that a variable can hold advice.
type Error struct{ Text func() string }

func (e *Error) Error() string { return e.Text() }

// A Run is a further reading of some dumps, which a finding suggests.
type Run struct {
	Sources []summary.Source

	// With a Key, the run looks inside it, or splits it if there are Shards.
	Key    *summary.Key
	NameDB bool // since another database may have a key of that name
	Shards int64

	// Without one, it lists the keys that pass a filter.
	Filter   summary.Filter
	Patterns []string
}

// Suggest returns the command line for a run, or "" in a program that has none.
func Suggest(run Run) string {
	if Command.CommandLine == nil {
		return ""
	}
	return Command.CommandLine(run)
}

// List is [Say] for each of several phrases, with commas between.
func List(phrases []string) string {
	said := make([]string, len(phrases))
	for i, phrase := range phrases {
		said[i] = Say(phrase)
	}
	return strings.Join(said, ", ")
}
