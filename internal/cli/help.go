package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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

const overview = `rdblens tells you what is in a Redis or Valkey dump, without touching a server. Without a command, it runs report.

A DUMP is a file, a directory of them, or - for standard input; plain, compressed or in an archive.
An INPUT is a DUMP or a report saved as JSON. Several are shards and add up, except in diff and trend.

Exit status: 0 all was read and verified; 1 a breach, a difference or a missing key; 2 wrong usage;
3 an input is missing, damaged or unsupported, or the output could not be written.`

func (p *process) writeHelp(cmd *cobra.Command, _ []string) {
	if p.commandImplied {
		cmd = cmd.Root()
	}
	ungrouped := "Flags:\n" + strings.TrimRight(cmd.LocalFlags().FlagUsages(), "\n ")
	cmd.Print(cmp.Or(cmd.Long, cmd.Short), "\n\n", strings.Replace(cmd.UsageString(), ungrouped, groupedFlags(cmd.Flags()), 1))
}

const headingNote = "heading"

// underHeading has help list the flags that are added before done is called under a heading of their own.
func (c *call) underHeading(heading string) (done func()) {
	earlier := map[*pflag.Flag]bool{}
	c.flags.VisitAll(func(flag *pflag.Flag) { earlier[flag] = true })
	return func() {
		c.flags.VisitAll(func(flag *pflag.Flag) {
			if !earlier[flag] {
				flag.Annotations = map[string][]string{headingNote: {heading}}
			}
		})
	}
}

// groupedFlags lists a command's own flags first, and then those that it shares with others.
func groupedFlags(flags *pflag.FlagSet) string {
	headings, groups := []string{"Flags"}, map[string]*pflag.FlagSet{"Flags": {}}
	flags.VisitAll(func(flag *pflag.Flag) {
		heading := cmp.Or(strings.Join(flag.Annotations[headingNote], ""), "Flags")
		if groups[heading] == nil {
			headings, groups[heading] = append(headings, heading), &pflag.FlagSet{}
		}
		groups[heading].AddFlag(flag)
	})
	var blocks []string
	for _, heading := range headings {
		const noise = "[=true|false]" // which pflag puts after every switch
		text := strings.ReplaceAll(groups[heading].FlagUsages(), noise, strings.Repeat(" ", len(noise)))
		blocks = append(blocks, heading+":\n"+strings.TrimRight(text, "\n "))
	}
	return strings.Join(blocks, "\n\n")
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
