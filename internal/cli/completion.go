package cli

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
)

func completionCommand() *command {
	return &command{
		name: "completion", args: "bash|zsh|fish|powershell", minArgs: 1, maxArgs: 1,
		summary:  "a script that completes commands and flags",
		details:  "Prints a script with which a shell completes commands, flags and their values.",
		examples: []string{"source <(rdblens completion bash)", "rdblens completion fish > ~/.config/fish/completions/rdblens.fish"},
		setup:    func(c *call) func() error { return c.writeCompletion },
	}
}

// bashWords splits the line where the bash-completion package, on which cobra's script relies for that, is missing.
const bashWords = `
__rdblens_init_completion() {
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
    cword=$((${#words[@]} - 1)) cur=${words[cword]} prev=${words[cword - 1]}
}
`

func (c *call) writeCompletion() error {
	switch root := c.cobra.Root(); c.args[0] {
	case "bash":
		err := root.GenBashCompletionV2(c.stdout, false)
		_, writeErr := io.WriteString(c.stdout, bashWords)
		return errors.Join(err, writeErr)
	case "zsh":
		return root.GenZshCompletion(c.stdout)
	case "fish":
		return root.GenFishCompletion(c.stdout, true)
	case "powershell":
		return root.GenPowerShellCompletionWithDesc(c.stdout)
	}
	return usagef("usage: rdblens completion %s", c.command.args)
}

// addCompletions tells cobra the values of the flags and arguments that take few.
func (c *call) addCompletions() {
	for name, values := range map[string][]string{
		"format": c.command.formats, "target": memory.Targets(), "allocator": memory.Allocators(), "fail-on": check.Rules,
		"ttl":  {summary.TTLNone, summary.TTLLive, summary.TTLExpired},
		"type": {"string", "list", "set", "zset", "hash", "stream", "array", "module"},
	} {
		c.completeWith(name, values)
	}
	c.cobra.ValidArgsFunction = c.completeArgument
}

// completeWith does nothing for a flag that the command lacks.
func (c *call) completeWith(flag string, values []string) {
	_ = c.cobra.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (c *call) completeArgument(cmd *cobra.Command, args []string, start string) (choices []string, _ cobra.ShellCompDirective) {
	var names []string
	for _, sibling := range cmd.Root().Commands() {
		if !sibling.Hidden && strings.HasPrefix(sibling.Name(), start) {
			names = append(names, sibling.Name())
		}
	}
	switch {
	case c.command.name == "completion":
		return strings.Split(c.command.args, "|"), cobra.ShellCompDirectiveNoFileComp
	case c.command.name == "help":
		return names, cobra.ShellCompDirectiveNoFileComp
	case !cmd.HasParent() && len(args) == 0 && len(names) > 0:
		// The first word is a dump as often as a command, and shells offer files only when nothing else fits.
		files, _ := os.ReadDir(".")
		for _, file := range files {
			choices = append(choices, file.Name())
		}
		choices = slices.DeleteFunc(choices, func(name string) bool {
			return !strings.HasPrefix(name, start) || strings.Trim(name, plainInShell) != "" || name[0] == '.'
		})
	}
	return choices, cobra.ShellCompDirectiveDefault
}

const plainInShell = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
