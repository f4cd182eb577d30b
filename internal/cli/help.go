package cli

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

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

const overviewEnd = `
A DUMP is a file, a directory of them, or - for standard input; plain, compressed or in a tar.
An INPUT is a DUMP or a report saved as JSON. Several are shards and add up, except in diff and trend.

Exit status: 0 all was read and verified; 1 a limit was breached or a key is missing; 2 wrong usage;
3 an input is missing, damaged or unsupported, or the output could not be written.

"rdblens COMMAND --help" shows that command's flags. Without a command, rdblens runs report.
`

func (c *call) writeOverview(w io.Writer) error {
	var text strings.Builder
	text.WriteString("rdblens finds the big and hot keys in Redis and Valkey dumps, offline.\n\nUsage:\n")
	for _, command := range commands() {
		fmt.Fprintf(&text, "  rdblens %-27s %s\n", command.name+" "+command.args, command.summary)
	}
	text.WriteString(overviewEnd)
	if w == c.stdout && c.flags != nil {
		c.describeCommand(&text)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (c *call) writeCommandHelp() error {
	var text strings.Builder
	command := c.command
	fmt.Fprintf(&text, "Usage: rdblens %s [flags] %s\n\n%s\n", command.name, command.args, command.details)
	c.describeCommand(&text)
	_, err := io.WriteString(c.stdout, text.String())
	return err
}

func (c *call) describeCommand(text *strings.Builder) {
	fmt.Fprintf(text, "\nFlags of %s:\n", c.command.name)
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		name, usage := "    --"+flag.Name, flag.Usage
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", --" + flag.Name
		}
		if flag.NoOptDefVal == "" {
			name += " " + flag.Value.Type()
			if flag.DefValue != "" && flag.DefValue != "0" {
				usage += " (default " + flag.DefValue + ")"
			}
		}
		fmt.Fprintf(text, "  %-27s %s\n", name, usage)
	})
	text.WriteString("\nExamples:\n")
	for _, example := range c.command.examples {
		fmt.Fprintf(text, "  %s\n", example)
	}
}
