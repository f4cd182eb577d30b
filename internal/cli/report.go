package cli

import (
	"strings"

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
			"rdblens dump.rdb --maxmemory 8gb",
			"rdblens report backups/ -o tonight.json",
			"rdblens dump.rdb.gz --match 'session:*' --ttl none --all",
			"redis-cli -h my-replica --rdb - | rdblens - -o report.html",
		},
		setup: func(c *call) func() error {
			c.addTopFlag()
			all := c.flags.BoolP("all", "a", false, "in text, show every finding and section")
			var table string
			addChoice(c, "table", "TABLE", &table, output.Tables(), "write this table as CSV: "+strings.Join(output.Tables(), ", "))
			var maxMemory int64
			c.flags.Var(sizeValue(&maxMemory), "maxmemory", "the limit of each shard, to say how full it is; by default that of --config")
			c.addSummaryFlags()
			return func() error { return c.report(*all, table, maxMemory) }
		},
	}
}

func (c *call) report(all bool, table string, maxMemory int64) error {
	if table != "" && c.format != "csv" {
		return usagef("--table needs --format csv, or -o FILE.csv")
	}
	summary, err := c.summarize(c.args, reading{})
	if err != nil || c.errorsSayAll(summary) {
		return err
	}
	if table == "owners" && summary.Owners == nil && !summary.Unread() {
		return usagef("--table owners needs --owners FILE, or a report that was saved with it")
	}
	report, err := analyze.NewReport(summary, c.top)
	if err != nil {
		return usagef("%w; for --top %d, give the dump instead", err, c.top)
	}
	report.SetMaxMemory(maxMemory)
	style := c.style()
	style.All, style.Table = all, table
	return write(c, report, style)
}
