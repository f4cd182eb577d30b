package cli

import (
	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/output"
)

func reportCommand() *command {
	return &command{
		name: "report", args: "INPUT...", minArgs: 1, formats: output.FormatsOf[*analyze.Report](),
		summary: "where the memory is, and what to do about it",
		details: "Shows where the memory is: findings, key families, the biggest and hottest keys.\n" +
			"A report saved as JSON can stand in for its dump in report, check, diff, trend and capacity.",
		examples: []string{
			"rdblens dump.rdb",
			"rdblens report backups/ -o tonight.json",
			"rdblens dump.rdb.gz --match 'session:*' --ttl none --all",
			"redis-cli -h my-replica --rdb - | rdblens - -o report.html",
		},
		setup: func(c *call) func() error {
			c.addTopFlag()
			all := c.flags.BoolP("all", "a", false, "in text, show every finding and section")
			c.addSummaryFlags()
			return func() error { return c.report(*all) }
		},
	}
}

func (c *call) report(all bool) error {
	summary, err := c.summarize(c.args, reading{})
	if err != nil {
		return err
	}
	if summary.Unread() && c.format == "text" {
		return nil // the errors say all there is to say
	}
	report, err := analyze.NewReport(summary, c.top)
	if err != nil {
		return usagef("%w", err)
	}
	style := c.style()
	style.All = all
	return write(c, report, style)
}
