package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// A command describes one row of the command table to cobra, which does the parsing, help and completion.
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
		nightlyCommand(),
		inspectCommand(),
		trafficCommand(),
		diffCommand(),
		trendCommand(),
		capacityCommand(),
		savingsCommand(),
		exportCommand(),
		splitCommand(),
		replayCommand(),
		completionCommand(),
		versionCommand(),
		helpCommand(),
	}
}

func (c *command) forCobra() *cobra.Command {
	cmd := &cobra.Command{
		Use: strings.TrimSpace(c.name + " [flags] " + c.args), Short: c.summary, Long: c.details,
		Args: cobra.ArbitraryArgs, SuggestFor: synonyms[c.name],
	}
	if len(c.examples) > 0 {
		cmd.Example = "  " + strings.Join(c.examples, "\n  ")
	}
	return cmd
}
