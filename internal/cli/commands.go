package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"
)

// A command is one row of the command table, which drives parsing, help and completion.
type command struct {
	name             string
	args             string // as shown in help
	minArgs, maxArgs int    // maxArgs is 0 for any number
	summary          string
	details          string
	examples         []string
	formats          []string // the default first
	// setup adds the command's flags to c.flags, and returns what to do once they are parsed.
	setup func(c *call) func() error
}

func commands() []*command {
	return []*command{
		reportCommand(),
		keysCommand(),
		checkCommand(),
		inspectCommand(),
		trafficCommand(),
		diffCommand(),
		trendCommand(),
		capacityCommand(),
		exportCommand(),
		splitCommand(),
		completionCommand(),
	}
}

func findCommand(name string) *command {
	all := commands()
	if at := slices.IndexFunc(all, func(c *command) bool { return c.name == name }); at >= 0 {
		return all[at]
	}
	return nil
}

// parse returns what the arguments ask for.
func (c *call) parse(args []string) (func() error, error) {
	if len(args) == 0 {
		return nil, errors.Join(c.writeOverview(c.stderr), usagef("name a dump, or - for standard input"))
	}
	switch args[0] {
	case "version":
		return c.writeVersion, nil
	case "help":
		args = append(slices.Clone(args[1:min(2, len(args))]), "--help")
	}
	named := findCommand(args[0])
	if c.command = named; named == nil {
		c.command = reportCommand()
	} else {
		args = args[1:]
	}
	action := c.setUp()
	help, version := c.flags.BoolP("help", "h", false, "show this help"), c.flags.Bool("version", false, "show the version")
	if err := c.flags.Parse(args); err != nil {
		return nil, usagef("%w; see rdblens %s --help", err, c.command.name)
	}
	c.args = c.flags.Args()
	switch {
	case *help && named == nil:
		return func() error { return c.writeOverview(c.stdout) }, nil
	case *help:
		return c.writeCommandHelp, nil
	case *version:
		return c.writeVersion, nil
	case len(c.args) < c.command.minArgs || c.command.maxArgs > 0 && len(c.args) > c.command.maxArgs:
		return nil, usagef("usage: rdblens %s %s", c.command.name, c.command.args)
	case named == nil && findCommand(c.args[0]) != nil && !exists(c.args[0]):
		return nil, usagef("put the command %s first, before any flag", c.args[0])
	}
	return action, c.settleFlags()
}

func (c *call) setUp() func() error {
	c.flags = pflag.NewFlagSet(c.command.name, pflag.ContinueOnError)
	c.flags.SortFlags = false
	action := c.command.setup(c)
	if len(c.command.formats) > 0 {
		c.addOutputFlags()
	}
	return action
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
