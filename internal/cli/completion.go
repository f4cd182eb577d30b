package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
)

func completionCommand() *command {
	return &command{
		name: "completion", args: "bash|zsh|fish", minArgs: 1, maxArgs: 1,
		summary:  "a script that completes commands and flags",
		details:  "Prints a script with which a shell completes commands, flags and their values.",
		examples: []string{"source <(rdblens completion bash)", "rdblens completion fish > ~/.config/fish/completions/rdblens.fish"},
		setup: func(c *call) func() error {
			return func() error {
				script, known := map[string]func() string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.args[0]]
				if !known {
					return usagef("usage: rdblens completion bash|zsh|fish")
				}
				_, err := io.WriteString(c.stdout, script())
				return err
			}
		},
	}
}

// eachFlag visits the flags of a command, each with the values that it takes, if they are few.
func (cmd *command) eachFlag(visit func(flag *pflag.Flag, values string)) {
	c := &call{command: cmd, settings: analyze.DefaultSettings()}
	c.setUp()
	values := map[string][]string{
		"format": cmd.formats, "target": memory.Targets(), "fail-on": finding.Rules,
		"ttl":  {summary.TTLNone, summary.TTLLive, summary.TTLExpired},
		"type": {"string", "list", "set", "zset", "hash", "stream", "array", "module"},
	}
	c.flags.VisitAll(func(flag *pflag.Flag) { visit(flag, strings.Join(values[flag.Name], " ")) })
}

// wordChoices returns the shell code, common to bash and zsh, that sets $choices
// from $first, the command, $previous and $current, the last two words.
func wordChoices() string {
	var names []string
	var flags, values strings.Builder
	for _, cmd := range commands() {
		names = append(names, cmd.name)
		fmt.Fprintf(&flags, "      %s) choices='", cmd.name)
		cmd.eachFlag(func(flag *pflag.Flag, choices string) {
			fmt.Fprintf(&flags, "--%s ", flag.Name)
			if choices != "" {
				fmt.Fprintf(&values, "    '%s --%s') choices='%s' ;;\n", cmd.name, flag.Name, choices)
			}
		})
		flags.WriteString("--help' ;;\n")
	}
	return fmt.Sprintf(`  case $first in %s) ;; *) first=report ;; esac
  [[ $previous == -f ]] && previous=--format
  case "$first $previous" in
%s    'completion completion') choices='bash zsh fish' ;;
    *rdblens) choices='%s' ;;
  esac
  if [[ $current == -* ]]; then
    case $first in
%s    esac
  fi
`, strings.Join(names, "|"), &values, strings.Join(names, " "), &flags)
}

func bashScript() string {
	return `_rdblens() {
  local first=${COMP_WORDS[1]} previous=${COMP_WORDS[COMP_CWORD-1]} current=${COMP_WORDS[COMP_CWORD]} file choices=
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
` + wordChoices() + `  read -ra COMPREPLY <<<"$(compgen -W "$choices" -- "$current" | tr '\n' ' ')"
  # The first word is a dump as often as a command.
  if ((COMP_CWORD == 1 && ${#COMPREPLY[@]})) && [[ $current != -* ]]; then
    compopt -o filenames 2>/dev/null
    while IFS= read -r file; do COMPREPLY+=("$file"); done < <(compgen -f -- "$current")
  fi
}
complete -o default -F _rdblens rdblens
`
}

func zshScript() string {
	return `#compdef rdblens
_rdblens() {
  local first=${words[2]} previous=${words[CURRENT-1]} current=${words[CURRENT]} choices=
` + wordChoices() + `  if ((CURRENT == 2)); then compadd -- ${=choices}; _files; else compadd -- ${=choices} || _files; fi
}
if [[ ${funcstack[1]} == _rdblens ]]; then _rdblens "$@"; else compdef _rdblens rdblens; fi
`
}

func fishScript() string {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	var script strings.Builder
	for _, cmd := range commands() {
		fmt.Fprintf(&script, "complete -c rdblens -n __fish_use_subcommand -a %s -d '%s'\n", cmd.name, quote(cmd.summary))
		condition := "__fish_seen_subcommand_from " + cmd.name
		if cmd.name == "report" {
			condition += "; or __fish_use_subcommand"
		}
		cmd.eachFlag(func(flag *pflag.Flag, values string) {
			fmt.Fprintf(&script, "complete -c rdblens -n '%s' -l %s -d '%s'", condition, flag.Name, quote(flag.Usage))
			if values != "" {
				fmt.Fprintf(&script, " -x -a '%s'", values)
			} else if flag.NoOptDefVal == "" {
				script.WriteString(" -r")
			}
			script.WriteByte('\n')
		})
	}
	return script.String()
}
