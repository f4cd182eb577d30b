package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rdblens/rdblens/analyze"
)

func init() {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // on Windows, a scheduled task or a script may well be started from Explorer
}

// dispatch runs what the arguments ask for, and returns the call that did.
func (p *process) dispatch() (*call, error) {
	args := p.arguments
	completing := len(args) > 0 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
	calls := map[*cobra.Command]*call{}
	add := func(command *command) *cobra.Command {
		c := p.newCall(command)
		calls[c.cobra] = c
		if completing {
			c.addCompletions()
		}
		return c.cobra
	}
	root := add(reportCommand())
	root.Use, root.Long = "rdblens [flags] INPUT...", overview
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetHelpFunc(p.writeHelp)
	for _, command := range commands() {
		if cmd := add(command); command.name == "help" {
			root.SetHelpCommand(cmd)
		} else {
			root.AddCommand(cmd)
		}
	}
	if len(args) == 0 {
		root.InitDefaultHelpCmd()
		root.SetOut(p.stderr)
		return calls[root], errors.Join(root.Help(), usagef("name a dump, or - for standard input"))
	}
	// Cobra would look past flags for a command, and could take a file's name for one.
	if p.commandImplied = !completing && !isCommand(args[0]); p.commandImplied {
		args = append([]string{"report"}, args...)
	}
	root.SetArgs(args)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	ran, err := root.ExecuteC()
	if c := calls[ran]; c != nil {
		return c, err
	}
	return calls[root], err
}

// newCall sets up a command, with flags that fill in the call.
func (p *process) newCall(command *command) *call {
	c := &call{process: p, command: command, settings: analyze.DefaultSettings(), cobra: command.forCobra()}
	c.flags = c.cobra.Flags()
	c.flags.SortFlags = false
	action := command.setup(c)
	if len(command.formats) > 0 {
		c.addOutputFlags()
	}
	c.flags.BoolP("help", "h", false, "show this help")
	version := c.flags.Bool("version", false, "show the version")
	c.cobra.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return c.explainFlagError(err) })
	c.cobra.RunE = func(_ *cobra.Command, args []string) error {
		if c.args = args; *version {
			return c.writeVersion()
		}
		return c.perform(action)
	}
	return c
}

func (c *call) perform(action func() error) error {
	defer onSignal(func() {
		c.stopProgress()
		_ = c.withdrawMetrics(false) // the exit status tells of the signal
	})()
	if err := c.refuseMistypedCommand(c.args); err != nil {
		return err
	}
	if command := c.command; len(c.args) < command.minArgs || command.maxArgs > 0 && len(c.args) > command.maxArgs {
		return usagef("usage: rdblens %s %s%s", command.name, command.args, c.dashHint(c.args))
	}
	if err := cmp.Or(c.refuseMistakenInputs(), c.settleFlags()); err != nil {
		return err
	}
	// Nothing can be done after kill -9 or a crash, so the last run's figures go first.
	if c.format == metricsFormat && holdsMetrics(c.outputPath) {
		_ = c.withdrawMetrics(false) // writing the result will fail too, and say why
	}
	c.limitThreads(c.threads)
	return action()
}
