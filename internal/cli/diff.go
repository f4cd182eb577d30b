package cli

import (
	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/output"
)

func diffCommand() *command {
	return &command{
		name: "diff", args: "OLD NEW", minArgs: 2, maxArgs: 2, formats: output.FormatsOf[*diff.Diff](),
		summary: "what grew between two snapshots",
		details: "Shows what grew by key family, big key, type and prefix, and which families have begun to lose their TTLs.\n" +
			"Each side is a dump, a directory of shards or a report saved as JSON.",
		examples: []string{
			"rdblens diff yesterday.json dump.rdb",
			"rdblens diff backups/monday/ backups/tuesday/ -o growth.json",
		},
		setup: func(c *call) func() error {
			c.addTopFlag()
			c.addSummaryFlags()
			return c.diff
		},
	}
}

func (c *call) diff() error {
	if c.args[0] == input.Stdin && c.args[1] == input.Stdin {
		return usagef("%w", input.ErrStdinTwice)
	}
	if err := c.learnFamilies(c.args[:1], c.args[1:]); err != nil {
		return err
	}
	var sides [2]*analyze.Summary
	for i := range sides {
		var err error
		if sides[i], err = c.summarize(c.args[i:i+1], reading{realNames: true}); err != nil {
			return err
		}
	}
	if (sides[0].Unread() || sides[1].Unread()) && c.format == "text" {
		return nil // the errors say all there is to say
	}
	diff, err := diff.New(sides[0], sides[1], c.top)
	if err != nil {
		return usagef("%w", err)
	}
	if c.redact {
		diff.Redact()
	}
	return write(c, diff, c.style())
}
