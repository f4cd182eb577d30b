package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/keyname"
)

// synonyms are what people who know other tools may type for a command.
var synonyms = map[string][]string{
	"report": {"analyze", "analyse", "memory", "bigkeys", "hotkeys", "summary"},
	"keys":   {"list", "scan"}, "check": {"verify", "validate"}, "diff": {"compare"}, "trend": {"forecast"},
}

// flagSynonyms are the same for flags.
var flagSynonyms = map[string][]string{
	"top": {"limit", "count", "largest"}, "match": {"prefix", "glob", "key", "filter"}, "format": {"json", "jsonl", "csv", "html"},
	"output": {"out", "file"},
}

func isCommand(word string) bool {
	return slices.ContainsFunc(commands(), func(c *command) bool { return c.name == word })
}

// refuseMistypedCommand keeps a mistyped or misplaced command from being read as a missing input of report.
func (c *call) refuseMistypedCommand(args []string) error {
	if !c.commandImplied || len(args) == 0 {
		return nil
	}
	for _, word := range args {
		if isCommand(word) && !exists(word) {
			return usagef("put the command %s first, before any flag or input", word)
		}
	}
	looksLikePath := func(word string) bool { return word == "" || strings.ContainsAny(word, `./\-_0123456789`) }
	if looksLikePath(args[0]) || exists(args[0]) {
		return nil
	}
	hint := didYouMean(c.cobra.Root(), args[0], "")
	if hint == "" && (len(args) == 1 || !looksLikePath(args[1])) {
		return nil // as likely a folder that has gone missing
	}
	return usagef("%q is neither a command nor a file%s", args[0], cmp.Or(hint, "; see rdblens --help"))
}

var (
	serverAddress = regexp.MustCompile(`^(redis|valkey)s?://|^(localhost|[\w-]+(\.[\w-]+)+):\d+$`)
	keyName       = regexp.MustCompile(`^[^./\\]{2,}:[^./\\]*$`)
)

// refuseMistakenInputs explains inputs that cannot be meant as files, and standard input named twice.
func (c *call) refuseMistakenInputs() error {
	inputs := c.args
	if strings.Contains(c.command.args, "KEY") {
		inputs = inputs[:1]
	}
	stdin := 0
	for i, name := range slices.Concat(inputs, c.otherSnapshot) {
		switch {
		case name == input.Stdin:
			if stdin++; stdin > 1 {
				return usage(input.ErrStdinTwice)
			}
		case exists(name):
		case serverAddress.MatchString(name): // not repeated, since it may hold a password
			return usagef("rdblens reads dumps, and connects to no server; to read a live one, pipe it in: redis-cli -h REPLICA --rdb - | rdblens -")
		case i > 0 && i < len(inputs) && keyName.MatchString(name) && c.flags.Lookup("match") != nil:
			return usagef("there is no file %s; to choose keys by name, use --match", keyname.Display(name))
		}
	}
	return nil
}

func (c *call) explainFlagError(err error) error {
	if mistyped := c.refuseMistypedCommand(c.flags.Args()); mistyped != nil {
		return mistyped
	}
	hint := ""
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		flags := new(cobra.Command) // which suggests only among commands
		c.flags.VisitAll(func(flag *pflag.Flag) {
			flags.AddCommand(&cobra.Command{Use: flag.Name, Hidden: flag.Hidden, SuggestFor: flagSynonyms[flag.Name], Run: func(*cobra.Command, []string) {}})
		})
		hint = didYouMean(flags, cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "--")
	}
	if hint == "" {
		hint = fmt.Sprintf("; see rdblens %s --help", c.command.name)
	}
	return usagef("%w%s%s", err, hint, c.dashHint(c.flags.Args()))
}

// didYouMean names the commands of parent that are close to the word typed, if any are.
func didYouMean(parent *cobra.Command, typed, prefix string) string {
	parent.SuggestionsMinimumDistance = min(2, len(typed)/3)
	near := slices.Compact(parent.SuggestionsFor(typed))
	if len(near) == 0 || len(typed) < 2 {
		return ""
	}
	return "; did you mean " + prefix + strings.Join(near, " or "+prefix) + "?"
}

// dashHint tells how to pass a key or file that was taken for a flag, if one may have been.
func (c *call) dashHint(args []string) string {
	for _, word := range c.arguments {
		if word == "--" {
			break
		} else if len(word) < 2 || word[0] != '-' {
			continue
		}
		if exists(word) {
			return "\nto read the file " + word + ", write ./" + word
		}
		if strings.Contains(c.command.args, "KEY") && len(args) == 1 {
			return fmt.Sprintf("\na key that starts with - goes last, after --, as in: rdblens %s dump.rdb [flags] -- -name", c.command.name)
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}
