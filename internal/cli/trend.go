package cli

import (
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/statedir"
	"github.com/rdblens/rdblens/output"
)

func trendCommand() *command {
	return &command{
		name: "trend", args: "INPUT...", minArgs: 1, formats: output.FormatsOf[*trend.Trend](),
		summary: "growth over many nights, and when memory runs out",
		details: "Shows the recent growth per day, overall and by key family, and the date when the first shard reaches --maxmemory.\n" +
			"Give the saved reports or dumps of three nights or more, in any order. Hourly ones work too.",
		examples: []string{
			"rdblens trend reports/ --maxmemory 8gb",
			"rdblens trend backups/*/dump.rdb.gz --config /etc/redis/redis.conf",
		},
		setup: func(c *call) func() error {
			var maxMemory int64
			var history trend.History
			c.flags.Var(sizeValue(&maxMemory), "maxmemory", "the limit of each shard; by default that of --config")
			c.flags.Var(ageValue(&history.Window), "window", "how far apart the shards of one night are saved, such as 10m; by default the times tell")
			c.addTopFlag()
			c.addSummaryFlags()
			return func() error { return c.trend(&history, maxMemory) }
		},
	}
}

func (c *call) trend(history *trend.History, maxMemory int64) error {
	for i, arg := range c.args {
		c.args[i] = statedir.ReportsOf(arg)
	}
	if err := c.learnFamilies(slices.Collect(slices.Chunk(c.args, 1))...); err != nil {
		return err
	}
	files, err := c.findInputs(input.Report, c.args)
	if err != nil {
		return err
	}
	config := c.settings.Sizing.Config
	if config != nil && maxMemory == 0 {
		maxMemory = config.MaxMemory
	}
	sizedOtherwise, anyOwners := false, false
	err = c.eachSummary(files, reading{answerable: []string{"config", ownersFlag}}, func(summary *analyze.Summary) error {
		if saved := summary.Settings.Sizing.Config; config != nil && (saved == nil || *saved != *config) {
			sizedOtherwise = true
		}
		anyOwners = anyOwners || summary.Owners != nil
		return usage(history.Add(summary))
	})
	if err != nil {
		return err
	}
	result := history.Trend(maxMemory)
	if result.Outlook == trend.OutlookNoMaxMemory {
		result.Message += " For the date when it is full, pass --maxmemory or --config."
	}
	if sizedOtherwise {
		result.Notes = append(result.Notes, "The reports keep the sizes that they were saved with; only maxmemory is taken from --config.")
	}
	result.Notes = append(result.Notes, c.withoutOwners(anyOwners)...)
	if c.redact {
		result.Redact()
	}
	return write(c, result, c.style())
}
