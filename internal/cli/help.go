package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the release script. Other builds take theirs from the Go toolchain.
var version string

func (c *call) writeVersion() error {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "rdblens %s (%s, %s/%s)\n", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

const overview = `rdblens finds the big and hot keys in Redis and Valkey dumps, offline. Without a command, it runs report.

A DUMP is a file, a directory of them, or - for standard input; plain, compressed or in an archive.
An INPUT is a DUMP or a report saved as JSON. Several are shards and add up, except in diff and trend.

Exit status: 0 all was read and verified; 1 a limit was breached or a key is missing; 2 wrong usage;
3 an input is missing, damaged or unsupported, or the output could not be written.`

func (p *process) writeHelp(cmd *cobra.Command, _ []string) {
	if p.commandImplied {
		cmd = cmd.Root()
	}
	const noise = "[=true|false]" // which pflag puts after every switch
	cmd.Print(cmp.Or(cmd.Long, cmd.Short), "\n\n", strings.ReplaceAll(cmd.UsageString(), noise, strings.Repeat(" ", len(noise))))
}

func versionCommand() *command {
	return &command{name: "version", summary: "the version of rdblens", setup: func(c *call) func() error { return c.writeVersion }}
}

// helpCommand stands in for cobra's own, which answers an unknown name with status 0.
func helpCommand() *command {
	return &command{
		name: "help", args: "[COMMAND]", summary: "a command's flags, with examples",
		setup: func(c *call) func() error {
			return func() error {
				root := c.cobra.Root()
				topic, _, err := root.Find(c.args)
				if err != nil || topic == root && len(c.args) > 0 {
					return usagef("%q is not a command%s", c.args[0], didYouMean(root, c.args[0], ""))
				}
				return topic.Help()
			}
		},
	}
}
